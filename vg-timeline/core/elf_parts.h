/* An ElfFile's own types, and checked access to its bytes. For the files elf_*.c. */
#ifndef VGT_CORE_ELF_PARTS_H
#define VGT_CORE_ELF_PARTS_H

#include <elf.h>

#include "core/elf_file.h"

/* Linkers make up to four: .plt, .plt.got, .plt.sec and .iplt. */
enum {
    MAX_PLTS = 8
};

typedef struct {
    uint64_t start, size;
    uint32_t name;
    bool indirect; /* an ifunc: the code is its resolver, which has a better name of its own */
} Symbol;

/* Offsets from `unwind_base`, as in .eh_frame_hdr. */
typedef struct {
    int32_t start, description;
} UnwindEntry;

struct ElfFile {
    VgtBytes file;
    const Elf64_Phdr *segments;
    const Elf64_Shdr *sections;
    size_t segment_count, section_count;
    VgtBytes section_names;
    ElfRange plts[MAX_PLTS];
    size_t plt_count;

    const Elf64_Sym *raw_symbols;
    size_t raw_symbol_count;
    VgtBytes symbol_names;
    Symbol *symbols; /* by address, one for each */
    size_t symbol_count;
    Symbol *aliases; /* by address: those that gave way to a better name */
    size_t alias_count, alias_capacity;

    VgtBytes frames; /* .eh_frame */
    uint64_t frames_address;
    const UnwindEntry *unwind; /* by address */
    size_t unwind_count;
    uint64_t unwind_base;
    UnwindEntry *own_unwind;
    size_t own_unwind_capacity;

    VgtBytes go_table; /* empty unless it is sound */
};

/* Empty unless it lies within the file and is aligned. */
static inline VgtBytes part_of(VgtBytes file, uint64_t offset, uint64_t size, unsigned alignment)
{
    if (offset > file.size || size > file.size - offset || offset % alignment)
        return (VgtBytes){0};
    return (VgtBytes){file.data + offset, size};
}

static inline VgtBytes contents_of(const ElfFile *elf, const Elf64_Shdr *section,
                                   unsigned alignment)
{
    if (!section || section->sh_type == SHT_NOBITS)
        return (VgtBytes){0};
    return part_of(elf->file, section->sh_offset, section->sh_size, alignment);
}

static inline VgtBytes string_at(VgtBytes strings, uint64_t offset, char terminator)
{
    if (offset >= strings.size)
        return (VgtBytes){0};
    size_t end = offset;
    while (end < strings.size && strings.data[end] && strings.data[end] != (uint8_t)terminator)
        end++;
    return (VgtBytes){strings.data + offset, end - offset};
}

static inline VgtBytes section_name(const ElfFile *elf, const Elf64_Shdr *section)
{
    return string_at(elf->section_names, section->sh_name, 0);
}

static inline const Elf64_Shdr *section_named(const ElfFile *elf, const char *name)
{
    for (size_t i = 0; i < elf->section_count; i++)
        if (bytes_equal_text(section_name(elf, &elf->sections[i]), name))
            return &elf->sections[i];
    return NULL;
}

/* Without any "@VERSION". */
static inline VgtBytes symbol_name(const ElfFile *elf, uint32_t offset)
{
    return string_at(elf->symbol_names, offset, '@');
}

/* Narrows `function` so that it stays on `address`'s side of a boundary. */
static inline void bound(ElfFunction *function, uint64_t address, uint64_t boundary)
{
    if (boundary <= address && boundary > function->start)
        function->start = boundary;
    if (boundary > address && boundary < function->end)
        function->end = boundary;
}

void elf_find_go_table(ElfFile *elf);
/* Also names the function, if it is one of the table's. */
void elf_bound_by_go_table(const ElfFile *elf, ElfFunction *function, uint64_t address);

#endif
