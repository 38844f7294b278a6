/* Which of a run's objects are programs, rather than libraries or the loader. */
#ifndef VGT_MODEL_PROGRAMS_H
#define VGT_MODEL_PROGRAMS_H

#include "model/selection.h"

/* A flag for each object, set for the programs of the selected processes. The caller frees them. */
bool *find_programs(const Model *model, const Selection *selection);

#endif
