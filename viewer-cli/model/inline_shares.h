/* Shares a real function's self cost on each path out among the functions inlined into it.
 *
 * The recorder knows costs by path and by instruction, but not their product. So each path in turn
 * takes from each inlined copy in proportion to what that copy has left of its instructions' costs.
 * Shares are whole numbers that add up to the path's cost, and once all of an image's paths have
 * had theirs, to each copy's. */
#ifndef VGT_MODEL_INLINE_SHARES_H
#define VGT_MODEL_INLINE_SHARES_H

#include "model/metric.h"
#include "model/source.h"

typedef struct {
    const InlinedCopy *copy; /* NULL for the real function's own code */
    guint depth;             /* 0 for that */
    VgtCosts amounts;        /* as the path's were given */
} InlineShare;

typedef struct InlineSharer InlineSharer;

/* With a `metric`, there is one amount, in `of[0]`; without, one for each stored metric. NULL if
 * no inlined code ran in the image. */
InlineSharer *inline_sharer_new(const Image *image, const Metric *metric);
void inline_sharer_free(InlineSharer *sharer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InlineSharer, inline_sharer_free)

/* Shares out the self cost of a path that ends in the stream's function with this index. Returns
 * how many shares there are: the real function's, then in preorder those of the copies that get
 * anything; or 0 if nothing is inlined there. They are valid until the next call. */
guint inline_sharer_take(InlineSharer *sharer, uint32_t function, const VgtCosts *amounts,
                         const InlineShare **shares);

void inline_costs_free(InlineCosts *costs);

#endif
