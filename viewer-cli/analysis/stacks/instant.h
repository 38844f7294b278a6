/* The call stack at one instruction of a run. */
#ifndef VGT_ANALYSIS_STACKS_INSTANT_H
#define VGT_ANALYSIS_STACKS_INSTANT_H

#include "analysis/common.h"

/* `instruction` counts from 1 in the selected process, or the first. The thread is the selected
 * one, or the one that ran then. */
Document *analyse_instant(const Model *model, const Selection *selection, uint64_t instruction,
                          GError **error);

#endif
