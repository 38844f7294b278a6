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

typedef struct {
    uint64_t address, bytes;
} ElfRange;

/* The addresses that its segments span. */
ElfRange elf_extent(const ElfFile *elf);

/* A list of constructors or destructors: pointers if it is an array, and otherwise the first byte
 * of one function. Empty if the file has none. */
ElfRange elf_function_list(const ElfFile *elf, VgtStepList list);

/* The name in its `index`th dynamic entry with this tag, such as DT_NEEDED. Empty past the last. */
VgtBytes elf_dynamic_name(const ElfFile *elf, int64_t tag, size_t index);

/* Passes the address of each ifunc resolver to `visit`, some more than once. */
void elf_visit_resolvers(const ElfFile *elf, void (*visit)(uint64_t address, void *data),
                         void *data);

/* A loaded section, or a symbol in one that holds no code. Assembly's symbols may have no size. */
typedef struct {
    ElfRange range;
    VgtBytes name;
    bool is_section;
} ElfData;

/* In no particular order. Thread-local data has no address, and is left out. */
void elf_visit_data(const ElfFile *elf, void (*visit)(const ElfData *data, void *context),
                    void *context);

bool bytes_equal_text(VgtBytes bytes, const char *text);

#endif
