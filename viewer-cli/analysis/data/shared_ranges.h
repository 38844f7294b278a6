/* A shared line's uses as people read them: by range of bytes, and within that by line of code. */
#ifndef VGT_ANALYSIS_DATA_SHARED_RANGES_H
#define VGT_ANALYSIS_DATA_SHARED_RANGES_H

#include "analysis/data/data_views.h"

typedef struct {
    const SharedUse *use; /* one of them, for the object, field and bytes */
    CodePlace place;
    uint64_t reads, writes, atomics;
    GArray *threads; /* guints in rising order; 0 stands for any that were not told apart */
} SharedRange;

static inline uint64_t range_changes(const SharedRange *range)
{
    return range->writes + range->atomics;
}

/* Between two writers a line bounces both ways. */
static inline uint64_t range_weight(const SharedRange *range)
{
    return range->reads + 2 * range_changes(range);
}

/* Ranges that weigh less than this add nothing to the story. */
uint64_t ranges_least_telling(const GArray *ranges);

/* The SharedRanges in order of address. Unless `by_code`, they have no place. */
GArray *shared_ranges_of(const Model *model, const DataProfile *profile, const SharedLine *line,
                         bool by_code);

/* Of all the ranges that have this weight or more. */
GArray *shared_threads(const GArray *ranges, uint64_t least);

/* "2-5, 8", and for a mask "0-7, 16-23". The caller frees both. */
char *spell_threads(const GArray *threads);
char *spell_mask(uint64_t mask);

/* For a line of true sharing, given its ranges without code. */
bool sharing_is_partly_false(const SharedLine *line, const GArray *ranges);

/* What would help, as a sentence, given the line's ranges without code. `remedy` is set to its
 * gist: "pad", "split", "finer_lock" or "per_thread". The caller frees the sentence. */
char *sharing_advice(const SharedLine *line, const GArray *ranges, const GArray *code,
                     const char **remedy);

#endif
