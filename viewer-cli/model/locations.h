/* Keeps one of each file, inlined copy and location. */
#ifndef VGT_MODEL_LOCATIONS_H
#define VGT_MODEL_LOCATIONS_H

#include "model/source.h"

typedef struct Locations Locations;

Locations *locations_new(void);
void locations_free(Locations *locations);

const SourceFile *locations_file(Locations *locations, const TraceSourceFile *file, bool is_system);

/* Fills in the index and the copy. */
const Location *locations_intern(Locations *locations, Location wanted);

#endif
