/* Tells the system's code from the program's own, by names alone. */
#ifndef VGT_MODEL_SYSTEM_CODE_H
#define VGT_MODEL_SYSTEM_CODE_H

#include <stdbool.h>

/* Whether a function is part of the C++ or Rust standard library, wherever its code ended up. */
bool is_standard_library_name(const char *name);

/* Whether a name is of the kind that the C library gives its inner functions. */
bool is_reserved_name(const char *name);

/* Whether a file is one of format/runtime_libraries.h, whose inner workings views leave out. */
bool is_runtime_library(const char *file);

/* Whether it is that, or any other library in the system's folders: code that the user does not
 * answer for. */
bool is_system_library(const char *file);

/* Whether a source file belongs to the compiler or to a library of the system. */
bool is_system_source(const char *path);

#endif
