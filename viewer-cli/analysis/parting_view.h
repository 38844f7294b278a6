/* Explains how two runs differ: their set-ups, where they part, and the likely input. */
#ifndef VGT_ANALYSIS_PARTING_VIEW_H
#define VGT_ANALYSIS_PARTING_VIEW_H

#include "analysis/common.h"
#include "model/parting.h"

/* `numbers` are those by which people know the runs. Returns the option that pins the likeliest
 * input that has one, or NULL. */
const char *add_parting(Document *document, const Run runs[2], const guint numbers[2]);

#endif
