/* The documents of `vgt signatures` and `vgt check`. */
#ifndef VGT_ANALYSIS_SIGNATURES_VIEWS_H
#define VGT_ANALYSIS_SIGNATURES_VIEWS_H

#include "analysis/signatures/signature.h"
#include "output/document.h"

typedef struct {
    const Pattern *pattern; /* NULL for all functions */
    Class class;            /* CLASS_COUNT for all */
    guint shown_rows;
} SignaturesQuery;

Document *analyse_signatures(const CostGraph *graph, const SignaturesQuery *query, GError **error);

/* Its verdicts give the exit status. */
Document *analyse_check(const CostGraph *graph, guint shown_rows);

/* ---- Shared by the two ---- */

/* Already says where the graph comes from, and what it lacks. */
Document *graph_document_new(const char *view, const CostGraph *graph);

/* Lists the implementations of each virtual method that differ in class, with a passed verdict for
 * each such method. Only methods with an implementation in `wanted`, by index, unless it is NULL.
 */
void add_virtual_methods(Document *document, const CostGraph *graph, const Signature *signatures,
                         const bool *wanted);

/* Whether any virtual method has several implementations. */
bool has_virtual_methods(const CostGraph *graph);

#endif
