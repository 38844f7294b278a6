/* The programs that a run's selected processes ran. */
#ifndef VGT_MODEL_PROGRAMS_H
#define VGT_MODEL_PROGRAMS_H

#include "model/selection.h"

/* A flag for each object, set for those that are no library or loader. The caller frees them. */
bool *find_programs(const Model *model, const Selection *selection);

/* The command of the first selected process. */
const char *selection_command(const Selection *selection, const Model *model);

#endif
