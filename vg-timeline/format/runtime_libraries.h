/* The libraries that come with a language or replace a part of it: the loader, the C, C++ and Rust
 * libraries, threads, OpenMP and allocators. The recorder and every view go by this one list. */
#ifndef VGT_FORMAT_RUNTIME_LIBRARIES_H
#define VGT_FORMAT_RUNTIME_LIBRARIES_H

#include "format/codec.h"

/* By the file's name, in whichever folder it lies. */
bool vgt_is_runtime_library(VgtBytes file);

#endif
