/* Flat rankings: what costs most. */
#ifndef VGT_ANALYSIS_TOP_H
#define VGT_ANALYSIS_TOP_H

#include "analysis/common.h"
#include "model/tally.h"

typedef struct {
    const Selection *selection;
    bool inclusive;   /* rank by inclusive cost rather than self cost */
    guint shown_rows; /* 0 for all */
} TopQuery;

/* These need TRACE_DETAIL_PATH_COSTS. */
Document *analyse_top_functions(const Model *model, const TopQuery *query);
Document *analyse_top_objects(const Model *model, const TopQuery *query);

/* Needs TRACE_DETAIL_INSTRUCTION_COSTS, and a selection of whole processes. */
Document *analyse_top_instructions(const Model *model, const TopQuery *query);

/* Calls take several columns, because an inlined function has none to count. `function` may be
 * NULL for a row that stands for no single function. */
void add_call_columns(Table *table, unsigned traits);
void add_calls(Table *table, const Function *function, Value calls);

/* Fails if it needs call paths, which costs by instruction lack. */
bool selection_suits_instructions(const Selection *selection, GError **error);

/* Says that inlined functions' costs on one path are shares, if any code was inlined. */
void note_inline_shares(Document *document, const Model *model);

/* The table of analyse_top_functions, for other views. */
Table *add_function_ranking(Document *document, const Model *model, const Selection *selection,
                            const GArray *rows);

#endif
