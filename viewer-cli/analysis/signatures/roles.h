/* Tells what functions are used as, from who calls them and from their names. */
#ifndef VGT_ANALYSIS_SIGNATURES_ROLES_H
#define VGT_ANALYSIS_SIGNATURES_ROLES_H

#include "analysis/signatures/cost_graph.h"

/* For a library's function that calls the program's functor and nothing else of the program's. */
FunctionRole role_of_callees(const char *plain_name);

/* Does nothing for AS_COUNT, or if the function is a part of a standard library. */
void give_role(GraphFunction *function, FunctionRole role);

/* What all implementations of a virtual method have in common, such as `area() const`. NULL if
 * the function is no method, or a destructor. */
const char *method_of(const GraphFunction *function);

#endif
