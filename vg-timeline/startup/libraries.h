/* The ELF files that are loaded. An Object exists only once code runs in its file; a Library exists
 * from when the file is mapped, so that it can be charged with its loading. */
#ifndef VGT_STARTUP_LIBRARIES_H
#define VGT_STARTUP_LIBRARIES_H

#include "core/code.h"
#include "core/elf_file.h"

enum {
    ELF_LIST_COUNT = VGT_LIST_FINI + 1
};

/* Never freed, since steps and exit handlers refer to it after it is unloaded. */
typedef struct Library {
    struct Library *next; /* of those that are loaded, newest first */
    ElfRange extent;
    ElfRange lists[ELF_LIST_COUNT]; /* see elf_function_list */

    /* These belong to constructors.c. */
    uint64_t done[ELF_LIST_COUNT];
    bool lists_are_known;

    uint32_t id;
    WrittenMark written, born;
    VgtObjectKind kind;
    VgtBytes file, soname, needs;
} Library;

Library *libraries_newest(void);
/* NULL if no library lies there. */
Library *libraries_at(uint64_t address);

/* Adds the file that `elf` was read from, unless it is known already. */
void libraries_add(const ElfFile *elf, VgtObjectKind kind, VgtBytes file, uint64_t bias);
/* The loader has mapped the start of a file, which need not be ELF. */
void libraries_add_mapping(uint64_t address);
void libraries_unmap(uintptr_t address, size_t bytes);

/* Makes sure that the stream has the definition, and returns its id; 0 for NULL. */
uint32_t libraries_define(Library *library);

#endif
