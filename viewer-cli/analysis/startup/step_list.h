/* Every step, in the order in which it began. */
#ifndef VGT_ANALYSIS_STARTUP_STEP_LIST_H
#define VGT_ANALYSIS_STARTUP_STEP_LIST_H

#include "analysis/startup/audit.h"
#include "output/document.h"

/* For people. */
void add_step_list(Document *document, const Audit *audit);

/* For programs. The rows are made as they are read, so the document takes over `audit`. */
void add_step_data(Document *document, Audit *audit);

#endif
