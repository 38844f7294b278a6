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

/* A function's name, short enough for a sentence. The caller frees it. */
char *function_in_prose(const Function *function);

/* Suggests the view of the function's callers and callees. */
void suggest_neighbours(Document *document, const Selection *selection, const Function *function);

/* Why the recorder did not follow an exec. */
const char *untraced_reason(VgtExecKind kind);

/* "s", unless `count` is 1. */
const char *plural(uint64_t count);

#endif
