/* The order that creating and joining threads gives to their work, whatever the schedule.
 *
 * Each creation or join cuts its thread's work into spans. One span precedes another if a chain of
 * joins leads from the first to some thread, and a chain of creations from there to the second.
 * Unlike vector clocks, that takes the same room however many threads there are. */
#ifndef VGT_DATA_ORDER_H
#define VGT_DATA_ORDER_H

#include <stdbool.h>

#include "core/host.h"

typedef struct Strand Strand;

typedef struct {
    Strand *strand;
    uint64_t number; /* in order of beginning */
} Span;

/* A thread's place in the order. It outlives the thread. */
struct Strand {
    uint32_t thread;
    const Span *current;
    const Span *created_in, *joined_in; /* the creator's before, and the joiner's after; or NULL */
    uint64_t last_query, reached;       /* belong to order_precedes */
    uint32_t open_scopes;               /* these belong to scopes.c */
    Strand *next_in_scope;
};

/* `creator` may be NULL. */
Strand *order_create(Strand *creator, uint32_t thread);
void order_join(Strand *joiner, Strand *ended);

/* A span precedes itself. */
bool order_precedes(const Span *earlier, const Span *later);

#endif
