/* One metric's change, divided by owner, phase, library, region, function, line and call path. Each
 * table has only the rows that changed, and their changes add up to the whole. */
#ifndef VGT_ANALYSIS_DIFF_BREAKDOWNS_H
#define VGT_ANALYSIS_DIFF_BREAKDOWNS_H

#include "analysis/diff/explanation.h"
#include "output/document.h"

typedef enum {
    BY_OWNER,
    BY_PHASE,
    BY_LIBRARY,
    BY_REGION,
    BY_FUNCTION,
    BY_LINE,
    BY_PATH,
    BREAKDOWN_COUNT
} Breakdown;

/* As users name them. */
extern const char *const breakdown_names[BREAKDOWN_COUNT];

/* `wanted` has a bit for each Breakdown that people see. They see owners and phases anyway if more
 * than the program's main phase changed. Programs get all, but paths only if those are wanted. */
void add_breakdowns(Document *document, const Explanation *explanation, unsigned wanted,
                    guint shown_rows);

/* Costs by line are kept only for whole processes. */
bool focus_has_lines(const Focus *focus);

#endif
