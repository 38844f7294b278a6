#include "core/elf_file.h"

#include <elf.h>

#include "core/containers.h"

/* The pointer encodings that linkers use in unwind tables on amd64. */
enum {
    EH_UDATA4 = 0x03,
    EH_DATAREL_SDATA4 = 0x3b,
    EH_HEADER_BYTES = 12
};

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
};

bool bytes_equal_text(VgtBytes bytes, const char *text)
{
    size_t i = 0;
    while (i < bytes.size && text[i] && bytes.data[i] == (uint8_t)text[i])
        i++;
    return i == bytes.size && !text[i];
}

/* Empty unless it lies within the file and is aligned. */
static VgtBytes part_of(VgtBytes file, uint64_t offset, uint64_t size, unsigned alignment)
{
    if (offset > file.size || size > file.size - offset || offset % alignment)
        return (VgtBytes){0};
    return (VgtBytes){file.data + offset, size};
}

static VgtBytes contents_of(const ElfFile *elf, const Elf64_Shdr *section, unsigned alignment)
{
    if (!section || section->sh_type == SHT_NOBITS)
        return (VgtBytes){0};
    return part_of(elf->file, section->sh_offset, section->sh_size, alignment);
}

static VgtBytes string_at(VgtBytes strings, uint64_t offset, char terminator)
{
    if (offset >= strings.size)
        return (VgtBytes){0};
    size_t end = offset;
    while (end < strings.size && strings.data[end] && strings.data[end] != (uint8_t)terminator)
        end++;
    return (VgtBytes){strings.data + offset, end - offset};
}

static VgtBytes section_name(const ElfFile *elf, const Elf64_Shdr *section)
{
    return string_at(elf->section_names, section->sh_name, 0);
}

static const Elf64_Shdr *section_named(const ElfFile *elf, const char *name)
{
    for (size_t i = 0; i < elf->section_count; i++)
        if (bytes_equal_text(section_name(elf, &elf->sections[i]), name))
            return &elf->sections[i];
    return NULL;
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

/* Without any "@VERSION". */
static VgtBytes symbol_name(const ElfFile *elf, uint32_t offset)
{
    return string_at(elf->symbol_names, offset, '@');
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

/* Narrows `function` so that it stays on `address`'s side of a boundary. */
static void bound(ElfFunction *function, uint64_t address, uint64_t boundary)
{
    if (boundary <= address && boundary > function->start)
        function->start = boundary;
    if (boundary > address && boundary < function->end)
        function->end = boundary;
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
    }
    if (symbol && symbol->start == function.start) {
        function.kind = VGT_FUNCTION_NAMED;
        function.name = symbol_name(elf, symbol->name);
    }
    return function;
}

ElfRange elf_extent(const ElfFile *elf)
{
    uint64_t start = UINT64_MAX, end = 0;
    for (size_t i = 0; i < elf->segment_count; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_vaddr < start)
            start = segment->p_vaddr;
        if (segment->p_vaddr + segment->p_memsz > end)
            end = segment->p_vaddr + segment->p_memsz;
    }
    return start < end ? (ElfRange){start, end - start} : (ElfRange){0};
}

/* The value of the `index`th dynamic entry with this tag, or 0. */
static uint64_t dynamic_value(const ElfFile *elf, int64_t tag, size_t index)
{
    for (size_t i = 0; i < elf->segment_count; i++) {
        const Elf64_Phdr *segment = &elf->segments[i];
        if (segment->p_type != PT_DYNAMIC)
            continue;
        VgtBytes raw = part_of(elf->file, segment->p_offset, segment->p_filesz, 8);
        const Elf64_Dyn *entries = (const Elf64_Dyn *)raw.data;
        for (size_t at = 0; at < raw.size / sizeof *entries && entries[at].d_tag != DT_NULL; at++)
            if (entries[at].d_tag == tag && !index--)
                return entries[at].d_un.d_val;
    }
    return 0;
}

ElfRange elf_function_list(const ElfFile *elf, VgtStepList list)
{
    static const struct {
        const char *section;
        int64_t tag, size_tag;
    } lists[] = {
        [VGT_LIST_PREINIT_ARRAY] = {".preinit_array", DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ},
        [VGT_LIST_INIT] = {".init", DT_INIT, DT_NULL},
        [VGT_LIST_INIT_ARRAY] = {".init_array", DT_INIT_ARRAY, DT_INIT_ARRAYSZ},
        [VGT_LIST_FINI_ARRAY] = {".fini_array", DT_FINI_ARRAY, DT_FINI_ARRAYSZ},
        [VGT_LIST_FINI] = {".fini", DT_FINI, DT_NULL},
    };
    /* The loader goes by the tags, which a linker option can point anywhere. A static program has
     * only sections. */
    ElfRange range = {dynamic_value(elf, lists[list].tag, 0),
                      dynamic_value(elf, lists[list].size_tag, 0)};
    const Elf64_Shdr *section = section_named(elf, lists[list].section);
    if (!range.address && section)
        range = (ElfRange){section->sh_addr, section->sh_size};
    if (range.address && lists[list].size_tag == DT_NULL)
        range.bytes = 1;
    return range;
}

VgtBytes elf_dynamic_name(const ElfFile *elf, int64_t tag, size_t index)
{
    uint64_t name = dynamic_value(elf, tag, index);
    VgtBytes names = contents_of(elf, section_named(elf, ".dynstr"), 1);
    return name ? string_at(names, name, 0) : (VgtBytes){0};
}

void elf_visit_resolvers(const ElfFile *elf, void (*visit)(uint64_t address, void *data),
                         void *data)
{
    VgtBytes raw = contents_of(elf, section_named(elf, ".dynsym"), 8);
    const Elf64_Sym *symbols = (const Elf64_Sym *)raw.data;
    for (size_t i = 0; i < raw.size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_GNU_IFUNC && symbols[i].st_shndx != SHN_UNDEF)
            visit(symbols[i].st_value, data);

    for (size_t i = 0; i < elf->section_count; i++) {
        if (elf->sections[i].sh_type != SHT_RELA)
            continue;
        raw = contents_of(elf, &elf->sections[i], 8);
        const Elf64_Rela *relocations = (const Elf64_Rela *)raw.data;
        /* Most of a large library's relocations are the relative ones, which come first. */
        bool is_main_table = elf->sections[i].sh_addr == dynamic_value(elf, DT_RELA, 0);
        for (size_t at = is_main_table ? dynamic_value(elf, DT_RELACOUNT, 0) : 0;
             at < raw.size / sizeof *relocations; at++)
            if (ELF64_R_TYPE(relocations[at].r_info) == R_X86_64_IRELATIVE)
                visit((uint64_t)relocations[at].r_addend, data);
    }
}

void elf_visit_data(const ElfFile *elf, void (*visit)(const ElfData *data, void *context),
                    void *context)
{
    for (size_t i = 0; i < elf->section_count; i++) {
        const Elf64_Shdr *section = &elf->sections[i];
        if ((section->sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC)
            visit(
                &(ElfData){{section->sh_addr, section->sh_size}, section_name(elf, section), true},
                context);
    }
    for (size_t i = 0; i < elf->raw_symbol_count; i++) {
        const Elf64_Sym *symbol = &elf->raw_symbols[i];
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if ((type == STT_OBJECT || type == STT_NOTYPE) && symbol->st_shndx < elf->section_count &&
            (elf->sections[symbol->st_shndx].sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC)
            visit(&(ElfData){{symbol->st_value, symbol->st_size},
                             symbol_name(elf, symbol->st_name),
                             false},
                  context);
    }
}
