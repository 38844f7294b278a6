/* Infers which vanished function lives on under a new name. Private to comparison.c. */
#ifndef VGT_ANALYSIS_DIFF_RENAMES_H
#define VGT_ANALYSIS_DIFF_RENAMES_H

#include "analysis/diff/comparison.h"

/* Whether only one run has a function by this name, in an object that was rebuilt. */
bool is_unmatched(const Match *match);

/* Sets the heir of each old Match, by index, to the new one that it became. */
void find_renames(const Comparison *comparison, Match **heirs);

#endif
