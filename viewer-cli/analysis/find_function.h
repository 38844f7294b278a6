/* Finds functions by a name that the user typed. */
#ifndef VGT_ANALYSIS_FIND_FUNCTION_H
#define VGT_ANALYSIS_FIND_FUNCTION_H

#include "model/selection.h"

/* A bool for each of the model's functions: whether its plain name, signature or symbol is `name`.
 * The plain name may leave out template arguments. If none matches, the error offers near names. */
GArray *find_functions(const Model *model, const char *name, GError **error);

/* Settles whether the selection's `within`, if it has one, names regions or else functions. The
 * caller frees `within_functions`. */
bool selection_resolve(Selection *selection, const Model *model, GError **error);

#endif
