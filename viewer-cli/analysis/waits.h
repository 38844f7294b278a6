/* What each thread waited for, by reason. */
#ifndef VGT_ANALYSIS_WAITS_H
#define VGT_ANALYSIS_WAITS_H

#include "analysis/common.h"

Table *add_waits(Document *document, const Model *model);

#endif
