/* What ran before main and after it, by library, constructor and exit handler. */
#ifndef VGT_ANALYSIS_STARTUP_STARTUP_H
#define VGT_ANALYSIS_STARTUP_STARTUP_H

#include "analysis/startup/audit.h"
#include "output/document.h"

/* What the query points to, and the model, must outlive the document. */
Document *analyse_startup(const Model *model, const StartupQuery *query, GError **error);

#endif
