/* Tells what functions are used as, from who calls them and from their names. */
#ifndef VGT_ANALYSIS_SIGNATURES_ROLES_H
#define VGT_ANALYSIS_SIGNATURES_ROLES_H

#include "analysis/signatures/cost_graph.h"

/* NULL unless a library's function of this name calls the program's functor, and nothing else of
 * the program's. */
const Host *find_host(const char *plain_name);

/* Neither gives a role to a part of a standard library. */
void give_role(GraphFunction *function, FunctionRole role);
void give_role_of_callee(GraphFunction *caller, GraphFunction *callee);

/* An argument that is taken by value is copied by the caller. Where that caller does nothing but
 * call one functor, this makes its work the functor's. */
void charge_arguments_to_functors(CostGraph *graph);

/* What all implementations of a virtual method have in common, such as `area() const`. NULL if
 * the function is no method, or a destructor. */
const char *method_of(const GraphFunction *function);

#endif
