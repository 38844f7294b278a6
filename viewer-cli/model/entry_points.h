/* Which functions are an allocator's or a lock's entry points: those that the recorder observes. */
#ifndef VGT_MODEL_ENTRY_POINTS_H
#define VGT_MODEL_ENTRY_POINTS_H

#include "model/metric.h"
#include "model/model.h"

enum {
    ALLOCATION_METRICS = 1 << VGT_ALLOCS | 1 << VGT_ALLOC_BYTES
};

typedef enum {
    ROLE_NONE,
    ROLE_ALLOCATES, /* or resizes */
    ROLE_FREES,
    ROLE_LOCKS
} Role;

/* `symbol` is mangled, and may end in "@VERSION". */
Role symbol_role(const char *symbol);
Role function_role(const Function *function);

/* Whether Rust's entry points lead to no other allocator. An optimised build inlines such an
 * allocator into its own crate, so the counts of allocations are only a lower bound. */
bool image_has_own_rust_allocator(const Image *image);

/* Whether the metric counts allocations, and some image has such an allocator. */
bool own_rust_allocator_hides(const Model *model, const Metric *metric);

#define OWN_RUST_ALLOCATOR \
    "has its own Rust allocator, which is not seen wherever an optimised build has inlined it"

#endif
