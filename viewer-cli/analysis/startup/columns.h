/* What the tables of `vgt startup` have in common. */
#ifndef VGT_ANALYSIS_STARTUP_COLUMNS_H
#define VGT_ANALYSIS_STARTUP_COLUMNS_H

#include "analysis/startup/audit.h"
#include "output/document.h"

/* Programs get every metric that the run has. */
void add_metric_keys(Table *table);
void add_metric_values(Table *table, const Audit *audit, const VgtCosts *costs);

/* People get the query's metric, and the few that explain start-up time. */
void add_cost_headings(Table *table, const Audit *audit);
void add_shown_costs(Table *table, const Audit *audit, const VgtCosts *costs);

/* A table for both, whose rows start with add_costs. */
Table *add_cost_table(Document *document, const Audit *audit, const char *key, const char *title);
void add_costs(Table *table, const Audit *audit, const VgtCosts *costs);

/* For a COLUMN_DETAILS. */
GPtrArray *phrases_new(void);
void phrases_add(GPtrArray *phrases, const char *format, ...) G_GNUC_PRINTF(2, 3);
void add_failed_opens(GPtrArray *phrases, uint64_t count);

/* "startup", "main" or "exit". */
const char *stage_name(Stage stage);

/* Where a step was asked for: the caller of its dlopen, or of atexit. Either member may be NULL. */
StackFrame step_origin(const Image *image, const Step *step);
/* "by main at main.c:12", or the like. The caller frees it. */
char *describe_origin(StackFrame origin);

/* What says which step it is: its kind, names, place in a list, source line and origin. */
void add_step_keys(Table *table);
void add_step(Table *table, const Model *model, const Image *image, const Step *step);
void add_step_phrases(GPtrArray *phrases, const Model *model, const Image *image, const Step *step);

#endif
