/* The tables in which a comparison shows its figures. */
#ifndef VGT_ANALYSIS_DIFF_CHANGE_TABLES_H
#define VGT_ANALYSIS_DIFF_CHANGE_TABLES_H

#include "analysis/diff/explanation.h"
#include "output/document.h"

/* An amount in both runs takes several columns: old, new, change and growth. */
void add_change_columns(Table *table, unsigned traits);

/* Leaves the cells empty for NULL. */
void add_change(Table *table, const uint64_t amounts[SIDE_COUNT]);

/* `totals` for programs and `metrics` for all. `unrecorded` has a bit for each stored metric that
 * is left out. */
void add_changed_totals(Document *document, const VgtCosts totals[SIDE_COUNT], uint64_t unrecorded);

/* `causes`, for programs. Those of a suite also say which trace and metric they are about. */
Table *add_cause_table(Document *document);
void add_cause(Table *table, const Explanation *explanation, const Cause *cause, const char *trace);

/* That table with all the causes, their remainder, and the same for people. */
void add_causes(Document *document, const Explanation *explanation);

/* The pairs that were inferred, rather than found by name. */
void add_matches(Document *document, const Explanation *explanation, guint shown_rows);

#endif
