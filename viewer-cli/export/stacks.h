/* The one walk behind the formats that list whole stacks.
 *
 * A compiler's run has millions of stacks, which would fill gigabytes. Beyond `max_stacks`, calls
 * below some cost lose their place: `a > b > c > d` becomes `a > [...] > d`. The total, each
 * function's self cost and the inclusive cost of each remaining call all stay exact. */
#ifndef VGT_EXPORT_STACKS_H
#define VGT_EXPORT_STACKS_H

#include "export/export.h"

typedef struct {
    const Function *const *frames; /* outermost first; NULL stands for [...] */
    guint depth;
    guint shared_depth; /* so many outer frames are as in the previous stack */
    uint64_t self;      /* in the selection's metric */
    VgtCosts costs;     /* only if all metrics were asked for */
} Stack;

typedef void StackVisitor(const Stack *stack, void *data);

/* Visits each stack that has any cost once. */
void stack_walk(const Export *job, bool all_metrics, StackVisitor *visit, void *data);

const char *stack_frame_name(const Export *job, const Function *frame);

/* Numbers frames from 0 in order of first use, so that a format lists only those that it needs. */
typedef struct {
    guint *numbers;    /* 1 + the number, by 1 + the function's index */
    GPtrArray *frames; /* by number */
} FrameTable;

FrameTable frame_table_new(const Model *model);
void frame_table_clear(FrameTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrameTable, frame_table_clear)

guint frame_table_number(FrameTable *table, const Function *frame);

#endif
