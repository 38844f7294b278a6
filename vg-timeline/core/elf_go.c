/* A Go program has no unwind table, and is often stripped. Its runtime's own table of functions is
 * always there. This reads the layout of Go 1.18 and later, as in the runtime's symtab.go. */
#include "core/elf_parts.h"

#define MAGIC_OF_GO_1_18 UINT32_C(0xfffffff0)
#define MAGIC_OF_GO_1_20 UINT32_C(0xfffffff1)

typedef struct {
    uint32_t magic;
    uint8_t padding_and_sizes[4];
    uint64_t function_count, file_count, text_start;
    uint64_t names, units, files, value_tables, entries; /* offsets from the header */
} Header;

/* By address. One more than there are functions gives the end of the last. */
typedef struct {
    uint32_t start;       /* from `text_start` */
    uint32_t description; /* from the first entry */
} Entry;

typedef struct {
    uint32_t start, name;
} Description;

static const Entry *entries_in(VgtBytes table)
{
    const Header *header = (const Header *)table.data;
    if (table.size < sizeof *header || header->function_count >= UINT32_MAX ||
        (header->magic != MAGIC_OF_GO_1_18 && header->magic != MAGIC_OF_GO_1_20))
        return NULL;
    uint64_t bytes = (header->function_count + 1) * sizeof(Entry);
    return (const Entry *)part_of(table, header->entries, bytes, sizeof(uint32_t)).data;
}

void elf_find_go_table(ElfFile *elf)
{
    const Elf64_Shdr *section =
        section_named(elf, ".gopclntab") ?: section_named(elf, ".data.rel.ro.gopclntab");
    VgtBytes table = contents_of(elf, section, sizeof(uint64_t));
    const Entry *entries = entries_in(table);
    const Header *header = (const Header *)table.data;
    /* Where the start is left for the loader to fill in, it is not known. */
    if (!entries || !header->text_start)
        return;
    for (size_t i = 0; i < header->function_count; i++)
        if (entries[i].start > entries[i + 1].start)
            return;
    elf->go_table = table;
}

void elf_bound_by_go_table(const ElfFile *elf, ElfFunction *function, uint64_t address)
{
    VgtBytes table = elf->go_table;
    const Entry *entries = entries_in(table);
    if (!entries)
        return;
    const Header *header = (const Header *)table.data;
    size_t low = 0, high = header->function_count + 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (header->text_start + entries[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low ? low - 1 : 0; i <= low && i <= header->function_count; i++)
        bound(function, address, header->text_start + entries[i].start);
    if (!low || low > header->function_count ||
        function->start != header->text_start + entries[low - 1].start)
        return;
    const Description *description =
        (const Description *)part_of(table, header->entries + entries[low - 1].description,
                                     sizeof *description, sizeof(uint32_t))
            .data;
    if (description)
        function->name = string_at(table, header->names + description->name, 0);
    if (function->name.size)
        function->kind = VGT_FUNCTION_NAMED;
}
