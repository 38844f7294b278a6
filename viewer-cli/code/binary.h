/* An amd64 program or shared library as the loader would see it. The file is not trusted. */
#ifndef VGT_CODE_BINARY_H
#define VGT_CODE_BINARY_H

#include "core/elf_file.h"
#include "debug/debug_file.h"

/* What a word of data will hold: a symbol that the loader looks up, or an address in the file. */
typedef struct {
    const char *symbol;
    uint64_t address;
    bool is_chosen; /* by the ifunc resolver at `address` */
} Pointer;

typedef struct {
    const char *name;
    uint64_t address, bytes;
} DataSymbol;

typedef struct {
    DebugFile *file;
    char *path;
    ElfFile *functions, *separate_symbols;
    bool is_relocatable;
    const char *soname, *rpath, *runpath; /* each may be NULL */
    GPtrArray *needed;
    GHashTable *exports;    /* symbol to Pointer */
    GHashTable *relocated;  /* address to Pointer */
    GArray *code, *settled; /* ElfRanges; the program cannot change what is settled */
} Binary;

typedef enum {
    BINARY_WHOLE,
    BINARY_CALLS_ONLY /* without exports or the pointers in its data, which can be a million */
} BinaryDetail;

/* Takes over `file`. NULL unless it is a program or shared library for amd64. */
Binary *binary_new(DebugFile *file, const char *path, BinaryDetail detail);
void binary_free(Binary *binary);

/* The name by which others need it. */
const char *binary_name(const Binary *binary);

bool binary_holds_code(const Binary *binary, uint64_t address);

/* As the program starts; 0 where the file has no bytes. */
int64_t binary_initial_value(const Binary *binary, uint64_t address, unsigned bytes);

/* False if the word at `address` may change as the program runs. */
bool binary_pointer_at(const Binary *binary, uint64_t address, Pointer *pointer);

/* The DataSymbols whose names start with `prefix`. */
GArray *binary_data_symbols(const Binary *binary, const char *prefix);

#endif
