/* The loader's steps. Most are known by the names of glibc's functions, which only its debug
 * symbols have. Lazy binds, ifunc resolvers, dlopen and dlclose need none. */
#ifndef VGT_STARTUP_LOADER_H
#define VGT_STARTUP_LOADER_H

#include "tool/observers.h"

void loader_find_resolvers(const Object *object, const ElfFile *elf);
/* Whether the code at `address` is an ifunc resolver, which runs while its file is relocated. */
bool loader_is_resolver(const Function *function, Addr address);

Hook loader_hook_at(Function *function, Addr address);
void loader_watched_entry(Function *function);
void loader_syscall_ends(UWord number, const UWord *arguments, long result);

#endif
