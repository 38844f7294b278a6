/* The constructors and destructors that ELF files list. They need no symbols. */
#ifndef VGT_STARTUP_CONSTRUCTORS_H
#define VGT_STARTUP_CONSTRUCTORS_H

#include "tool/observers.h"

Hook constructors_hook_at(const Function *function, Addr address);

/* Whether a library lists the code at `address`. */
bool constructors_include(Addr address);

#endif
