/* Finds functions by a name that the user typed. */
#ifndef VGT_ANALYSIS_FIND_FUNCTION_H
#define VGT_ANALYSIS_FIND_FUNCTION_H

#include "model/selection.h"

/* For each of the model's functions, a bool: whether it answers to the name. If none matches, the
 * error offers near names. */
GArray *find_functions(const Model *model, const char *name, GError **error);

/* The names of a few Functions that are like `typed`, in a list that may be "". The caller frees
 * it. */
char *near_names(const GPtrArray *functions, const char *typed);

bool names_region(const Model *model, const char *name);

/* Settles whether the selection's `within`, if it has one, names regions or else functions. The
 * caller frees `within_functions`. */
bool selection_resolve(Selection *selection, const Model *model, GError **error);

#endif
