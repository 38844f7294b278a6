/* An image's libraries: why each was loaded, and whether it was used. For model/steps_load.c. */
#ifndef VGT_MODEL_LIBRARIES_H
#define VGT_MODEL_LIBRARIES_H

#include "model/steps.h"

/* From a LIBRARY record. */
Library *library_new(const VgtRecord *record, guint index);
void library_free(Library *library);

/* Fills in what takes all the steps and libraries to know. */
void libraries_link(Steps *steps);

#endif
