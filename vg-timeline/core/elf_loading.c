/* What an ELF file asks of the loader, and the data that it brings into memory. */
#include "core/elf_parts.h"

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
