/* Whether a run went far enough for a limit or a rule to pass on it. */
#ifndef VGT_ANALYSIS_SOUND_RUN_H
#define VGT_ANALYSIS_SOUND_RUN_H

#include "model/model.h"

/* Fails if it is cut short, crashed or went on untraced. `run` names it, as in "the old run". */
bool check_run_is_sound(const Model *model, const char *run, GError **error);

#endif
