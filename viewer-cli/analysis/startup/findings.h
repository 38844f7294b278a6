/* What matters most about a run's start-up and exit, in sentences. */
#ifndef VGT_ANALYSIS_STARTUP_FINDINGS_H
#define VGT_ANALYSIS_STARTUP_FINDINGS_H

#include "analysis/startup/ranking.h"

/* Also suggests what to look at next. */
void add_findings(Document *document, const Audit *audit, const Rankings *rankings);

/* Says what this trace cannot show. */
void add_startup_notices(Document *document, const Audit *audit);

/* For the report: a sentence on constructors and a next step, if they are worth a look. */
void find_costly_startup(Document *document, const Model *model);

#endif
