/* Finds a needed library where the loader would, without running anything. */
#ifndef VGT_CODE_LIBRARY_SEARCH_H
#define VGT_CODE_LIBRARY_SEARCH_H

#include "code/binary.h"

/* NULL if it is nowhere. */
Binary *find_library(const char *name, const Binary *needer, const Binary *program);

#endif
