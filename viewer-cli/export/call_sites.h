/* Calls between real functions, with their costs in all metrics. */
#ifndef VGT_EXPORT_CALL_SITES_H
#define VGT_EXPORT_CALL_SITES_H

#include "export/export.h"

/* The calls from one instruction to one function. `costs` leaves out those made while the callee
 * was already on the stack, so all calls to a function add up to its inclusive cost. */
typedef struct {
    const Function *caller, *callee;
    uint64_t address, calls;
    VgtCosts costs;
} CallSite;

/* CallSites, in order of their callers' index and then of address. */
GArray *call_sites_find(const Export *job);

#endif
