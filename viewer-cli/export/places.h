/* Costs by place in the code, in all metrics, for Callgrind's and Cachegrind's formats. Both know
 * only real functions, so inlined code counts under the function that it is part of. */
#ifndef VGT_EXPORT_PLACES_H
#define VGT_EXPORT_PLACES_H

#include "export/export.h"

typedef struct {
    const Function *function;
    uint64_t address;
    const Location *location; /* may be NULL */
    VgtCosts costs;
} Place;

typedef void PlaceVisitor(const Place *place, void *data);

/* Visits each instruction once, in order of function index and then of address. Where the selection
 * has no costs by instruction, a function's first one stands for all. Returns the total. */
VgtCosts place_walk(const Export *job, PlaceVisitor *visit, void *data);

/* Writes the lines that start both formats: the set-up, and the command. */
void put_description(const Export *job);

void put_event_names(FILE *out, const Metric *const *chosen);

/* The file of a location, or what both formats write for an unknown one. */
const char *file_of(const Location *location);

#endif
