/* Ranks source lines, each with what removing it would gain. */
#ifndef VGT_ANALYSIS_SOURCE_TOP_LINES_H
#define VGT_ANALYSIS_SOURCE_TOP_LINES_H

#include "analysis/top.h"
#include "model/line_costs.h"

/* Needs TRACE_DETAIL_INSTRUCTION_COSTS. */
Document *analyse_top_lines(const Model *model, const TopQuery *query);

/* States what a line costs, as a finding. */
void find_line(Document *document, const Selection *selection, const LineCost *line,
               uint64_t total);

/* If none of these LineCosts is the user's own, that of the costliest function of a program that
 * has no lines. Else NULL. */
const LineCost *program_without_lines(const Model *model, const Selection *selection,
                                      const GArray *lines);

/* Opens the findings with that lack. */
void find_lack_of_lines(Document *document, const Object *program);

/* Says how much of these LineCosts has no line, and which figures are shared out. */
void remark_on_lines(Document *document, const Model *model, const Selection *selection,
                     const GArray *lines, uint64_t total);

#endif
