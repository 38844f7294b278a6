#include "core/elf_file.h"

#include "core/containers.h"
#include "core/elf_parts.h"

/* The pointer encodings that linkers use in unwind tables on amd64. */
enum {
    EH_UDATA4 = 0x03,
    EH_DATAREL_SDATA4 = 0x3b,
    EH_HEADER_BYTES = 12
};

bool bytes_equal_text(VgtBytes bytes, const char *text)
{
    size_t i = 0;
    while (i < bytes.size && text[i] && bytes.data[i] == (uint8_t)text[i])
        i++;
    return i == bytes.size && !text[i];
}

static bool has_magic(VgtBytes file)
{
    return bytes_equal_text(part_of(file, 0, SELFMAG, 1), ELFMAG);
}

bool elf_is_amd64(VgtBytes file)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.data;
    return file.size >= sizeof *header && has_magic(file) &&
           header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_machine == EM_X86_64;
}

static void find_plts(ElfFile *elf)
{
    for (size_t i = 0; i < elf->section_count && elf->plt_count < MAX_PLTS; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        VgtBytes name = section_name(elf, section);
        if (section->sh_flags & SHF_EXECINSTR &&
            (bytes_equal_text(part_of(name, 0, 4, 1), ".plt") || bytes_equal_text(name, ".iplt")))
            elf->plts[elf->plt_count++] = (ElfRange){section->sh_addr, section->sh_size};
    }
}

static uint64_t unwind_start(const ElfFile *elf, size_t index)
{
    return elf->unwind_base + (uint64_t)elf->unwind[index].start;
}

/* A search in a table that is out of order would give functions that overlap. */
static bool unwind_index_is_sorted(const ElfFile *elf)
{
    for (size_t i = 1; i < elf->unwind_count; i++)
        if (unwind_start(elf, i) < unwind_start(elf, i - 1))
            return false;
    return true;
}

static bool use_unwind_index(ElfFile *elf)
{
    for (size_t i = 0; i < elf->segment_count; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        VgtBytes index = part_of(elf->file, segment->p_offset, segment->p_filesz, 4);
        if (segment->p_type != PT_GNU_EH_FRAME || index.size < EH_HEADER_BYTES ||
            index.data[2] != EH_UDATA4 || index.data[3] != EH_DATAREL_SDATA4)
            continue;
        uint32_t count = ((const uint32_t *)index.data)[2];
        if (count > (index.size - EH_HEADER_BYTES) / sizeof(UnwindEntry))
            continue;
        elf->unwind = (const UnwindEntry *)(index.data + EH_HEADER_BYTES);
        elf->unwind_count = count;
        elf->unwind_base = segment->p_vaddr;
        return true;
    }
    return false;
}

static int compare_unwind_entries(const void *left, const void *right)
{
    const UnwindEntry *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Static programs have no index, so make one from the entries of .eh_frame. */
static void build_unwind_index(ElfFile *elf)
{
    VgtBytes frames = elf->frames;
    for (uint64_t at = 0; at + 3 * sizeof(uint32_t) <= frames.size;) {
        /* Length, distance back to the common entry or 0, and the start relative to that field. */
        const uint32_t *words = (const uint32_t *)(frames.data + at);
        if (!words[0] || words[0] % 4)
            break;
        if (words[1]) {
            elf->own_unwind = array_reserve(elf->own_unwind, &elf->own_unwind_capacity,
                                            elf->unwind_count + 1, sizeof(UnwindEntry));
            elf->own_unwind[elf->unwind_count++] =
                (UnwindEntry){(int32_t)(at + 2 * sizeof *words + words[2]), (int32_t)at};
        }
        at += sizeof *words + words[0];
    }
    if (!elf->unwind_count)
        return;
    host_sort(elf->own_unwind, elf->unwind_count, sizeof(UnwindEntry), compare_unwind_entries);
    elf->unwind = elf->own_unwind;
    elf->unwind_base = elf->frames_address;
}

ElfFile *elf_open(VgtBytes file)
{
    if (!elf_is_amd64(file))
        return NULL;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.data;
    VgtBytes segments = part_of(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), 8);
    VgtBytes sections = part_of(file, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8);
    ElfFile *elf = host_alloc(sizeof *elf);
    elf->file = file;
    elf->segments = (const Elf64_Phdr *)segments.data;
    elf->segment_count = segments.size / sizeof(Elf64_Phdr);
    elf->sections = (const Elf64_Shdr *)sections.data;
    elf->section_count = sections.size / sizeof(Elf64_Shdr);
    if (header->e_shstrndx < elf->section_count)
        elf->section_names = contents_of(elf, &elf->sections[header->e_shstrndx], 1);
    const Elf64_Shdr *frames = section_named(elf, ".eh_frame");
    elf->frames = contents_of(elf, frames, 4);
    elf->frames_address = frames ? frames->sh_addr : 0;
    if (!use_unwind_index(elf))
        build_unwind_index(elf);
    if (!unwind_index_is_sorted(elf))
        elf->unwind_count = 0;
    find_plts(elf);
    elf_find_go_table(elf);
    return elf;
}

void elf_close(ElfFile *elf)
{
    if (!elf)
        return;
    host_free(elf->aliases, elf->alias_capacity * sizeof(Symbol));
    host_free(elf->symbols, elf->raw_symbol_count * sizeof(Symbol));
    host_free(elf->own_unwind, elf->own_unwind_capacity * sizeof(UnwindEntry));
    host_free(elf, sizeof *elf);
}

VgtBytes elf_build_id(const ElfFile *elf)
{
    VgtBytes note = contents_of(elf, section_named(elf, ".note.gnu.build-id"), 4);
    if (note.size < sizeof(Elf64_Nhdr))
        return (VgtBytes){0};
    return part_of(note, sizeof(Elf64_Nhdr) + sizeof ELF_NOTE_GNU,
                   ((const Elf64_Nhdr *)note.data)->n_descsz, 1);
}

VgtBytes elf_debug_link(const ElfFile *elf)
{
    return string_at(contents_of(elf, section_named(elf, ".gnu_debuglink"), 1), 0, '/');
}

bool elf_is_stripped(const ElfFile *elf)
{
    return !section_named(elf, ".symtab");
}

VgtBytes elf_constants(const ElfFile *elf)
{
    return contents_of(elf, section_named(elf, ".rodata"), 1);
}

static bool names_code(const ElfFile *elf, const ElfFile *source, const Elf64_Sym *symbol)
{
    if (!symbol->st_name || symbol->st_shndx >= source->section_count ||
        !(source->sections[symbol->st_shndx].sh_flags & SHF_EXECINSTR))
        return false;
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    /* Assembly often leaves functions untyped. Labels within them tend to have a dot. */
    if (type == STT_NOTYPE)
        return string_at(elf->symbol_names, symbol->st_name, '.').size ==
               symbol_name(elf, symbol->st_name).size;
    return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static int compare_symbols(const void *left, const void *right)
{
    const Symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

/* Lower for the alias that a programmer would have written: `write`, not `__libc_write`. */
static uint64_t obscurity(const ElfFile *elf, const Symbol *symbol)
{
    VgtBytes name = symbol_name(elf, symbol->name);
    uint64_t underscores = 0;
    while (underscores < name.size && underscores < 3 && name.data[underscores] == '_')
        underscores++;
    /* glibc gives this the body of pthread_spin_unlock, which runs far more often. */
    underscores += bytes_equal_text(name, "pthread_spin_init");
    return (uint64_t)!symbol->size << 40 | (uint64_t)symbol->indirect << 36 | underscores << 32 |
           (uint32_t)name.size;
}

void elf_load_symbols(ElfFile *elf, const ElfFile *source)
{
    const Elf64_Shdr *table =
        section_named(source, elf_is_stripped(source) ? ".dynsym" : ".symtab");
    VgtBytes raw = contents_of(source, table, 8);
    if (raw.size < sizeof(Elf64_Sym) || table->sh_link >= source->section_count)
        return;
    elf->raw_symbols = (const Elf64_Sym *)raw.data;
    elf->raw_symbol_count = raw.size / sizeof(Elf64_Sym);
    elf->symbol_names = contents_of(source, &source->sections[table->sh_link], 1);
    elf->symbols = host_alloc(elf->raw_symbol_count * sizeof(Symbol));

    size_t count = 0;
    for (size_t i = 0; i < elf->raw_symbol_count; i++) {
        const Elf64_Sym *symbol = &elf->raw_symbols[i];
        if (names_code(elf, source, symbol))
            elf->symbols[count++] = (Symbol){symbol->st_value, symbol->st_size, symbol->st_name,
                                             ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC};
    }
    host_sort(elf->symbols, count, sizeof(Symbol), compare_symbols);

    for (size_t i = 0; i < count; i++) {
        const Symbol *symbol = &elf->symbols[i];
        Symbol *last = elf->symbol_count ? &elf->symbols[elf->symbol_count - 1] : NULL;
        if (last && last->start == symbol->start) {
            bool is_better = obscurity(elf, symbol) < obscurity(elf, last);
            elf->aliases = array_reserve(elf->aliases, &elf->alias_capacity, elf->alias_count + 1,
                                         sizeof(Symbol));
            elf->aliases[elf->alias_count++] = is_better ? *last : *symbol;
            if (is_better)
                *last = *symbol;
        } else if (!last || symbol->size || symbol->start - last->start >= last->size) {
            elf->symbols[elf->symbol_count++] = *symbol;
        }
    }
}

static const Elf64_Sym *symbol_named(const ElfFile *elf, const char *name)
{
    for (size_t i = 0; i < elf->raw_symbol_count; i++) {
        uint32_t offset = elf->raw_symbols[i].st_name;
        if (offset < elf->symbol_names.size && elf->symbol_names.data[offset] == (uint8_t)*name &&
            bytes_equal_text(symbol_name(elf, offset), name))
            return &elf->raw_symbols[i];
    }
    return NULL;
}

bool elf_mentions_symbol(const ElfFile *elf, const char *name)
{
    return symbol_named(elf, name) != NULL;
}

uint64_t elf_symbol_address(const ElfFile *elf, const char *name)
{
    const Elf64_Sym *symbol = symbol_named(elf, name);
    return symbol && symbol->st_shndx != SHN_UNDEF ? symbol->st_value : 0;
}

bool elf_address_of(const ElfFile *elf, uint64_t file_offset, uint64_t *address)
{
    for (size_t i = 0; i < elf->segment_count; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type == PT_LOAD && file_offset - segment->p_offset < segment->p_filesz) {
            *address = segment->p_vaddr + (file_offset - segment->p_offset);
            return true;
        }
    }
    return false;
}

/* Where an entry's code ends, or its start if the entry is not in the usual encoding. Code that has
 * no entry, such as the start files' constructor, is no part of the function before it. */
static uint64_t unwind_end(const ElfFile *elf, size_t index)
{
    uint64_t start = unwind_start(elf, index);
    uint64_t address = elf->unwind_base + (uint64_t)elf->unwind[index].description;
    VgtBytes entry = part_of(elf->frames, address - elf->frames_address, 4 * sizeof(int32_t), 4);
    const int32_t *words = (const int32_t *)entry.data;
    bool is_usual = words && address + 2 * sizeof *words + (uint64_t)words[2] == start;
    return is_usual ? start + (uint32_t)words[3] : start;
}

static void bound_by_unwind_entries(const ElfFile *elf, ElfFunction *function, uint64_t address)
{
    size_t low = 0, high = elf->unwind_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (unwind_start(elf, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low ? low - 1 : 0; i <= low && i < elf->unwind_count; i++)
        bound(function, address, unwind_start(elf, i));
    if (low)
        bound(function, address, unwind_end(elf, low - 1));
}

static void bound_by_sections(const ElfFile *elf, ElfFunction *function, uint64_t address)
{
    for (size_t i = 0; i < elf->segment_count; i++)
        if (elf->segments[i].p_type == PT_LOAD) {
            bound(function, address, elf->segments[i].p_vaddr);
            bound(function, address, elf->segments[i].p_vaddr + elf->segments[i].p_memsz);
        }
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if (!(section->sh_flags & SHF_EXECINSTR))
            continue;
        bound(function, address, section->sh_addr);
        bound(function, address, section->sh_addr + section->sh_size);
    }
}

static void bound_by_plts(const ElfFile *elf, ElfFunction *function, uint64_t address)
{
    for (const ElfRange *plt = elf->plts; plt < elf->plts + elf->plt_count; plt++) {
        bound(function, address, plt->address);
        bound(function, address, plt->address + plt->bytes);
        if (address - plt->address < plt->bytes)
            function->kind = VGT_FUNCTION_PLT;
    }
}

static size_t first_above(const Symbol *symbols, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (symbols[middle].start <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

size_t elf_aliases_at(const ElfFile *elf, uint64_t address, uint8_t *names, size_t room)
{
    size_t used = 0;
    for (size_t i = first_above(elf->aliases, elf->alias_count, address);
         i-- > 0 && elf->aliases[i].start == address;) {
        VgtBytes name = symbol_name(elf, elf->aliases[i].name);
        if (!name.size || name.size >= room - used)
            continue;
        __builtin_memcpy(names + used, name.data, name.size);
        used += name.size;
        names[used++] = 0;
    }
    return used;
}

ElfFunction elf_function_at(const ElfFile *elf, uint64_t address)
{
    ElfFunction function = {.kind = VGT_FUNCTION_UNNAMED, .end = UINT64_MAX};
    /* A PLT stays whole even where the linker has named its stubs, so that they all forward. */
    bound_by_plts(elf, &function, address);
    if (function.kind == VGT_FUNCTION_PLT)
        return function;

    size_t next = first_above(elf->symbols, elf->symbol_count, address);
    if (next < elf->symbol_count)
        bound(&function, address, elf->symbols[next].start);
    const Symbol *symbol = next ? &elf->symbols[next - 1] : NULL;
    if (symbol) {
        bound(&function, address, symbol->start);
        bound(&function, address, symbol->start + symbol->size);
    }
    if (!symbol || address - symbol->start >= symbol->size) {
        bound_by_sections(elf, &function, address);
        bound_by_unwind_entries(elf, &function, address);
        elf_bound_by_go_table(elf, &function, address);
    }
    if (symbol && symbol->start == function.start) {
        function.kind = VGT_FUNCTION_NAMED;
        function.name = symbol_name(elf, symbol->name);
    }
    return function;
}
