/* Which part of a static program is the C library.
 *
 * Linkers lay code out in the order of their input, and compilers name libc after everything but
 * their own support code. So all from libc's start-up function on is the system's. What a linker
 * gathers elsewhere, such as cold code, is not recognised, and counts as the program's. */
#ifndef VGT_ANALYSIS_DIFF_LINKED_LIBC_H
#define VGT_ANALYSIS_DIFF_LINKED_LIBC_H

#include "model/model.h"

typedef struct {
    bool is_there;
    uint64_t start; /* UINT64_MAX unless the functions that ran bear that order out */
} LinkedLibc;

/* One for each object. The caller frees them. */
LinkedLibc *find_linked_libcs(const Model *model);

#endif
