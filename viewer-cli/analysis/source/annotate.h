/* Source text, or machine code, beside what it cost. Both need TRACE_DETAIL_INSTRUCTION_COSTS. */
#ifndef VGT_ANALYSIS_SOURCE_ANNOTATE_H
#define VGT_ANALYSIS_SOURCE_ANNOTATE_H

#include "analysis/common.h"

typedef struct {
    const Selection *selection;
    const char *function, *file; /* as typed; with neither, the hottest code is shown */
    const Function *code;        /* whose machine code that is; NULL for the costliest function */
    char *const *maps;           /* see model/source_text.h */
    guint context;               /* lines around each that is shown */
    guint hottest;               /* how many of those; 0 for all */
} AnnotateQuery;

Document *analyse_annotate_lines(const Model *model, const AnnotateQuery *query, GError **error);

/* Needs a selection of whole processes, and takes no file. */
Document *analyse_annotate_instructions(const Model *model, const AnnotateQuery *query,
                                        GError **error);

#endif
