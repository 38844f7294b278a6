/* Cuts a trace down to what a comparison needs. format/records.h says what remains. */
#ifndef VGT_EXPORT_BASELINE_H
#define VGT_EXPORT_BASELINE_H

#include "model/model.h"

/* The run must be complete. */
GBytes *make_baseline(const Model *model, GError **error);

#endif
