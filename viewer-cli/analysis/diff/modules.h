/* Pairs the objects of two runs. Private to comparison.c. */
#ifndef VGT_ANALYSIS_DIFF_MODULES_H
#define VGT_ANALYSIS_DIFF_MODULES_H

#include "analysis/diff/comparison.h"

/* Fills `modules` and `module_of`. */
void match_modules(Comparison *comparison);

#endif
