/* The report's tables of all metrics. Phases, processes and threads each add up to the totals. */
#ifndef VGT_ANALYSIS_BREAKDOWN_H
#define VGT_ANALYSIS_BREAKDOWN_H

#include "analysis/common.h"

void add_totals(Document *document, const Model *model);
void add_phases(Document *document, const Model *model);
void add_processes(Document *document, const Model *model, const TraceDigests *digests);
void add_threads(Document *document, const Model *model);

/* Programs that ran but are not in the trace. */
void add_gaps(Document *document, const Model *model);

#endif
