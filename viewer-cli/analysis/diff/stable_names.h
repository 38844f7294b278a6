/* What is left of a name without the parts that change from one build to the next. */
#ifndef VGT_ANALYSIS_DIFF_STABLE_NAMES_H
#define VGT_ANALYSIS_DIFF_STABLE_NAMES_H

#include <stdbool.h>

/* "f" for "f.constprop.0.cold" or "f.llvm.123". The caller frees it. */
char *without_clone_suffixes(const char *name);

/* "libz" for "libz.so.1.2", "libc" for "libc-2.31.so", and "libstd" for Rust's "libstd-HASH.so".
 * The caller frees it. */
char *library_stem(const char *name);

/* Whether a function is part of the C++ or Rust standard library, wherever its code ended up. */
bool is_standard_library_name(const char *name);

/* Whether a file is one of the system's libraries, by its folder or as a copy of a runtime. */
bool is_system_library(const char *file);

#endif
