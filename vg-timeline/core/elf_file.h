/* Finds functions in an amd64 ELF file: by symbol, else by unwind table, else by section.
 *
 * Valgrind's own reader is not used. It is slow to start, finds nothing in some static programs,
 * and knows no function boundaries in stripped ones. The file is not trusted: every offset in it
 * is checked. */
#ifndef VGT_CORE_ELF_FILE_H
#define VGT_CORE_ELF_FILE_H

#include "format/codec.h"

typedef struct ElfFile ElfFile;

/* Whether a file that starts with these bytes is ELF for amd64. */
bool elf_is_amd64(VgtBytes file);

/* NULL unless `file` is amd64 ELF. The bytes must outlive the result. */
ElfFile *elf_open(VgtBytes file);
void elf_close(ElfFile *elf);

VgtBytes elf_build_id(const ElfFile *elf);
/* The name of a separate debug file, without a folder; empty if there is none. */
VgtBytes elf_debug_link(const ElfFile *elf);
bool elf_is_stripped(const ElfFile *elf);
/* Its read-only data. */
VgtBytes elf_constants(const ElfFile *elf);

/* Reads the symbols of `source`: the file itself, or its debug file, which must then stay open. */
void elf_load_symbols(ElfFile *elf, const ElfFile *source);
bool elf_mentions_symbol(const ElfFile *elf, const char *name);
/* 0 unless the file defines it. */
uint64_t elf_symbol_address(const ElfFile *elf, const char *name);

/* Converts a position in the file to the address that the file gives it. */
bool elf_address_of(const ElfFile *elf, uint64_t file_offset, uint64_t *address);

typedef struct {
    VgtFunctionKind kind;
    uint64_t start, end;
    VgtBytes name;
} ElfFunction;

/* Functions do not overlap, and every address has one. */
ElfFunction elf_function_at(const ElfFile *elf, uint64_t address);

/* Writes the other names of the function that starts at `address`, each ended by a NUL, as far as
 * they fit. Returns the bytes that it used. */
size_t elf_aliases_at(const ElfFile *elf, uint64_t address, uint8_t *names, size_t room);

/* Where constructors are found: `.init` is one itself, and the others list pointers to them. */
typedef enum {
    ELF_INIT,
    ELF_PREINIT_ARRAY,
    ELF_INIT_ARRAY
} ElfInitSection;

typedef struct {
    uint64_t address, bytes;
} ElfRange;

ElfRange elf_init_section(const ElfFile *elf, ElfInitSection which);

bool bytes_equal_text(VgtBytes bytes, const char *text);

#endif
