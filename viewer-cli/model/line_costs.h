/* Costs by source line. A line's inclusive cost is all that ran while it was on the stack, as a
 * call or as the running instruction, however often it was there at once. */
#ifndef VGT_MODEL_LINE_COSTS_H
#define VGT_MODEL_LINE_COSTS_H

#include "model/selection.h"

typedef struct {
    const Location *location; /* one on the line; NULL for a function's code that has no line */
    const Function *function; /* of those that share the line, the first that was seen to run it */
    uint64_t self, inclusive;
    uint64_t calls; /* real ones, made from the line */
} LineCost;

/* The lines that have any cost or call, in no particular order. With `focus`, which has a flag for
 * each function, only those functions' lines. Code without lines has only its self cost.
 *
 * Self costs add up to the selection's. They are exact for whole processes, and otherwise each
 * function's is shared out in proportion to those. So is the part of a line's self cost that arises
 * under a call from that same line. Needs TRACE_DETAIL_INSTRUCTION_COSTS. */
GArray *line_costs(const Model *model, const Selection *selection, const bool *focus);

/* Whether it is a line outside the system's headers and libraries. */
bool line_is_own(const LineCost *line);

/* Largest first. */
void line_costs_sort_by_self(GArray *lines);
void line_costs_sort_by_inclusive(GArray *lines);

/* By file and line, and then those without a line. */
void line_costs_sort_by_position(GArray *lines);

#endif
