/* Costs by source line in two runs. A function's lines are paired by their code, so it does not
 * matter that their numbers shift. Like costs by instruction, they are kept for whole processes. */
#ifndef VGT_ANALYSIS_DIFF_LINES_H
#define VGT_ANALYSIS_DIFF_LINES_H

#include "analysis/diff/scope.h"

typedef struct {
    const Match *match;
    const Location *locations[SIDE_COUNT]; /* NULL in a run that lacks the line */
    uint64_t costs[SIDE_COUNT];
} PairedLine;

/* The PairedLines whose cost differs, with the largest change first. */
GArray *changed_lines(const Scope *scope, const Metric *metric);

/* Where the line is in the new run, or else where it was. */
const Location *line_location(const PairedLine *line);

#endif
