/* Tells the system's code from the program's own, by names alone. Views draw the line in different
 * places, so there are several tests. */
#ifndef VGT_MODEL_SYSTEM_CODE_H
#define VGT_MODEL_SYSTEM_CODE_H

#include <stdbool.h>

/* Whether a function is part of the C++ or Rust standard library, wherever its code ended up. */
bool is_standard_library_name(const char *name);

/* Whether a name is of the kind that the C library gives its inner functions. */
bool is_reserved_name(const char *name);

/* Whether a file is one of the system's libraries, by its folder or as a copy of a runtime. */
bool is_system_library(const char *file);

/* Whether a source file belongs to the compiler or to a library of the system. */
bool is_system_source(const char *path);

/* These take an object's name, without its folder. The first is for the C and C++ libraries and the
 * loader; the second also for thread libraries, OpenMP and allocators. */
bool is_language_library(const char *name);
bool is_runtime_library(const char *name);

#endif
