/* One HTML file that shows a run: the shell from web/, and the parts that its script draws. */
#ifndef VGT_PAGE_PAGE_H
#define VGT_PAGE_PAGE_H

#include <stdio.h>

#include "model/metric.h"
#include "model/model.h"

typedef struct {
    const Model *model; /* needs TRACE_DETAIL_INSTRUCTION_COSTS */
    const char *name;   /* printable */
} PageRun;

typedef struct {
    PageRun run;
    PageRun baseline;              /* to compare the run with; its model may be NULL */
    const Metric *compared_metric; /* NULL to choose as `vgt diff` does */
    uint64_t max_events;           /* with more, the timeline merges close neighbours */
    bool embeds_source;
    char *const *source_maps; /* see model/source_text.h */
} PageRequest;

/* The caller checks `out` for write errors. */
bool page_write(const PageRequest *request, FILE *out, GError **error);

#endif
