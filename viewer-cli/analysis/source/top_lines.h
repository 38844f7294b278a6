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

/* Says how much of these LineCosts has no line, and which figures are shared out. */
void remark_on_lines(Document *document, const Model *model, const Selection *selection,
                     const GArray *lines, uint64_t total);

#endif
