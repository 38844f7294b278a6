/* Turns a run's events into blocks on its lanes. */
#ifndef VGT_PAGE_EVENT_LANES_H
#define VGT_PAGE_EVENT_LANES_H

#include "page/rows.h"

/* Where an image lies on the page's clock. Processes share no clock of their own, so a child is
 * placed at its parent's fork. */
typedef struct {
    uint64_t start, end;
    VgtCosts spent_before, spent_after; /* by its process */
} ImagePlace;

typedef struct {
    const Model *model;
    RowTables tables;
    Lane *process_lanes, *thread_lanes; /* in the model's order */
    GHashTable *thread_indexes;
    GHashTable *places; /* Image to ImagePlace, for each that has an event */
} Lanes;

guint lanes_thread_index(const Lanes *lanes, const Thread *thread);

void lanes_add_events(Lanes *lanes);

#endif
