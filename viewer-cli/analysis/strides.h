/* The lines whose D1 misses come at regular distances, as every recording knows them. */
#ifndef VGT_ANALYSIS_STRIDES_H
#define VGT_ANALYSIS_STRIDES_H

#include "analysis/common.h"

/* Adds them as a table for programs, and as a finding if one has a large part of all misses. */
bool add_strides(Document *document, const Model *model, GError **error);

#endif
