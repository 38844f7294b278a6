/* What every view says and shows in the same way. */
#ifndef VGT_ANALYSIS_COMMON_H
#define VGT_ANALYSIS_COMMON_H

#include "model/selection.h"
#include "output/document.h"

/* A document that already says whether the run is complete, and what its trace lacks. */
Document *view_document_new(const char *view, const Model *model);

/* The same, with the metric and its total in the selection. */
Document *cost_document_new(const char *view, const Model *model, const Selection *selection);

/* A function takes several columns: its name, signature and object. */
void add_function_columns(Table *table);
void add_function(Table *table, const Function *function);

/* For a row that stands for no single function. */
void add_function_label(Table *table, const char *label);

/* A source line takes several columns too. `location` may be NULL. */
void add_line_columns(Table *table);
void add_line(Table *table, const Location *location);

/* Only the two cells that programs read. */
void add_file_and_line(Table *table, const Location *location);

/* NO_VALUE if the run does not have the metric. */
Value metric_cell(const Model *model, const Metric *metric, const VgtCosts *costs);

/* Fills such a cell for each metric. */
void add_metrics(Table *table, const Model *model, const VgtCosts *costs);

/* "and exited with status 0", or the like. The caller frees it. */
char *describe_ending(const Process *process);

/* Fills two cells, the number of a path's thread and its stack, or leaves them empty for path 0. */
void add_thread_and_stack(Table *table, const Image *image, uint64_t path_id);

/* Whether any process has several threads. */
bool is_threaded(const Model *model);

/* A function's name, short enough for a sentence. The caller frees it. */
char *function_in_prose(const Function *function);

/* Suggests the view of the function's callers and callees. */
void suggest_neighbours(Document *document, const Selection *selection, const Function *function);

/* Why the recorder did not follow an exec. */
const char *untraced_reason(VgtExecKind kind);

/* Takes over `text`, and adds it unless the list has it. */
void add_distinct(GPtrArray *list, char *text);

/* "s", unless `count` is 1. */
const char *plural(uint64_t count);

/* Functions' names, outermost first: a list under `key` for programs, "outer > inner" for people.
 */
void add_call_path_columns(Table *table, const char *key, const char *heading);
void add_call_path(Table *table, const GPtrArray *names);

#endif
