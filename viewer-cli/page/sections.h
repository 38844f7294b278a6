/* Each of these writes the parts behind one tab. */
#ifndef VGT_PAGE_SECTIONS_H
#define VGT_PAGE_SECTIONS_H

#include "output/document.h"
#include "page/page.h"
#include "page/part.h"

typedef bool Section(const PageRequest *request, FILE *out, GError **error);

Section write_timeline, write_startup, write_flame_graphs, write_functions, write_lines,
    write_memory, write_comparison;

void write_run(const Model *model, const Document *report, FILE *out);

/* A long name without its template arguments. The caller frees it. */
char *brief_name(const char *name);

/* The metrics of which the run has any, as `const Metric *`. */
GPtrArray *page_metrics(const Model *model);

#endif
