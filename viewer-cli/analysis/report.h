/* The whole run on one screen. */
#ifndef VGT_ANALYSIS_REPORT_H
#define VGT_ANALYSIS_REPORT_H

#include "analysis/common.h"

/* Needs TRACE_DETAIL_PATH_COSTS. */
Document *analyse_report(const Model *model, GError **error);

#endif
