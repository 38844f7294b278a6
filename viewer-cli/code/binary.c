#include "code/binary.h"

#include <gelf.h>

enum {
    HIDDEN_VERSION = 0x8000 /* marks a symbol that only old programs bind to */
};

/* A section of fixed-size entries whose names stand in another. */
typedef struct {
    Elf *elf;
    GElf_Shdr header;
    Elf_Data *data;
} Section;

static Section section_of(Elf *elf, Elf_Scn *raw)
{
    Section section = {.elf = elf};
    if (gelf_getshdr(raw, &section.header))
        section.data = elf_getdata(raw, NULL);
    return section;
}

static Section section_of_type(Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *raw = NULL; (raw = elf_nextscn(elf, raw));)
        if (gelf_getshdr(raw, &header) && header.sh_type == type)
            return section_of(elf, raw);
    return (Section){0};
}

static const char *text_in(const Section *section, size_t offset)
{
    return elf_strptr(section->elf, section->header.sh_link, offset);
}

static void read_dynamic(Binary *binary, Elf *elf)
{
    Section section = section_of_type(elf, SHT_DYNAMIC);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(section.data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *text = text_in(&section, entry.d_un.d_val);
        if (entry.d_tag == DT_NEEDED && text)
            g_ptr_array_add(binary->needed, (gpointer)text);
        else if (entry.d_tag == DT_SONAME)
            binary->soname = text;
        else if (entry.d_tag == DT_RPATH)
            binary->rpath = text;
        else if (entry.d_tag == DT_RUNPATH)
            binary->runpath = text;
    }
}

static void read_exports(Binary *binary, Elf *elf)
{
    Section symbols = section_of_type(elf, SHT_DYNSYM);
    Section versions = section_of_type(elf, SHT_GNU_versym);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
        const char *name = text_in(&symbols, symbol.st_name);
        if (!name || symbol.st_shndx == SHN_UNDEF || GELF_ST_BIND(symbol.st_info) == STB_LOCAL)
            continue;
        GElf_Versym version = 0;
        gelf_getversym(versions.data, i, &version);
        Pointer export = {NULL, symbol.st_value, GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC};
        if (!(version & HIDDEN_VERSION) || !g_hash_table_contains(binary->exports, name))
            g_hash_table_insert(binary->exports, (gpointer)name, g_memdup2(&export, sizeof export));
    }
}

static bool ranges_hold(const GArray *ranges, uint64_t address)
{
    for (guint i = 0; i < ranges->len; i++) {
        const ElfRange *range = &g_array_index(ranges, ElfRange, i);
        if (address - range->address < range->bytes)
            return true;
    }
    return false;
}

/* Only those within `wanted`, unless that is NULL. */
static void read_relocations(Binary *binary, const Section *section, const GArray *wanted)
{
    Section symbols = section_of(section->elf, elf_getscn(section->elf, section->header.sh_link));
    size_t count = section->data ? section->data->d_size / sizeof(Elf64_Rela) : 0;
    for (size_t i = 0; i < count; i++) {
        Elf64_Rela entry;
        memcpy(&entry, (const char *)section->data->d_buf + i * sizeof entry, sizeof entry);
        if (wanted && !ranges_hold(wanted, entry.r_offset))
            continue;
        unsigned type = GELF_R_TYPE(entry.r_info);
        Pointer pointer = {NULL, entry.r_addend, type == R_X86_64_IRELATIVE};
        GElf_Sym symbol;
        if (type == R_X86_64_64 || type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT) {
            if (gelf_getsym(symbols.data, GELF_R_SYM(entry.r_info), &symbol))
                pointer.symbol = text_in(&symbols, symbol.st_name);
        } else if (type != R_X86_64_RELATIVE && type != R_X86_64_IRELATIVE) {
            continue;
        }
        g_hash_table_insert(binary->relocated, GSIZE_TO_POINTER(entry.r_offset),
                            g_memdup2(&pointer, sizeof pointer));
    }
}

static void read_sections(Binary *binary, Elf *elf, BinaryDetail detail)
{
    g_autoptr(GArray) call_tables = g_array_new(FALSE, FALSE, sizeof(ElfRange));
    g_autoptr(GArray) relocations = g_array_new(FALSE, FALSE, sizeof(Section));
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *raw = NULL; (raw = elf_nextscn(elf, raw));) {
        if (!gelf_getshdr(raw, &header) || !(header.sh_flags & SHF_ALLOC))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name) ?: "";
        ElfRange range = {header.sh_addr, header.sh_size};
        size_t in_file = 0;
        debug_file_bytes_at(binary->file, range.address, &in_file);
        if (header.sh_flags & SHF_EXECINSTR && range.bytes <= in_file &&
            range.address + range.bytes > range.address)
            g_array_append_val(binary->code, range);
        if (!(header.sh_flags & SHF_WRITE) || g_str_has_prefix(name, ".got") ||
            g_str_has_prefix(name, ".data.rel.ro"))
            g_array_append_val(binary->settled, range);
        if (g_str_has_prefix(name, ".got"))
            g_array_append_val(call_tables, range);
        if (header.sh_type == SHT_RELA) {
            Section section = section_of(elf, raw);
            g_array_append_val(relocations, section);
        }
    }
    for (guint i = 0; i < relocations->len; i++)
        read_relocations(binary, &g_array_index(relocations, Section, i),
                         detail == BINARY_CALLS_ONLY ? call_tables : NULL);
}

static ElfFile *open_functions(Elf *elf)
{
    size_t size = 0;
    const char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
    return elf_open((VgtBytes){(const uint8_t *)bytes, size});
}

Binary *binary_new(DebugFile *file, const char *path, BinaryDetail detail)
{
    Elf *elf = file ? debug_file_elf(file) : NULL;
    GElf_Ehdr header;
    bool is_linked =
        elf && gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN);
    ElfFile *functions = is_linked ? open_functions(elf) : NULL;
    if (!functions) {
        debug_file_free(file);
        return NULL;
    }
    Binary *binary = g_new(Binary, 1);
    *binary = (Binary){.file = file,
                       .path = g_strdup(path),
                       .functions = functions,
                       .is_relocatable = header.e_type == ET_DYN,
                       .needed = g_ptr_array_new(),
                       .exports = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                       .relocated = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       .code = g_array_new(FALSE, FALSE, sizeof(ElfRange)),
                       .settled = g_array_new(FALSE, FALSE, sizeof(ElfRange))};
    if (elf_is_stripped(functions) && debug_file_symbols(file) != elf)
        binary->separate_symbols = open_functions(debug_file_symbols(file));
    elf_load_symbols(functions, binary->separate_symbols ?: functions);
    read_dynamic(binary, elf);
    if (detail == BINARY_WHOLE)
        read_exports(binary, elf);
    read_sections(binary, elf, detail);
    return binary;
}

void binary_free(Binary *binary)
{
    if (!binary)
        return;
    elf_close(binary->functions);
    elf_close(binary->separate_symbols);
    g_ptr_array_unref(binary->needed);
    g_hash_table_unref(binary->exports);
    g_hash_table_unref(binary->relocated);
    g_array_unref(binary->code);
    g_array_unref(binary->settled);
    debug_file_free(binary->file);
    g_free(binary->path);
    g_free(binary);
}

const char *binary_name(const Binary *binary)
{
    const char *slash = strrchr(binary->path, '/');
    return binary->soname ?: slash ? slash + 1 : binary->path;
}

bool binary_holds_code(const Binary *binary, uint64_t address)
{
    return ranges_hold(binary->code, address);
}

int64_t binary_initial_value(const Binary *binary, uint64_t address, unsigned bytes)
{
    const Pointer *pointer = g_hash_table_lookup(binary->relocated, GSIZE_TO_POINTER(address));
    if (pointer)
        return pointer->symbol ? INT64_MAX : (int64_t)pointer->address;
    size_t size = 0;
    const uint8_t *data = debug_file_bytes_at(binary->file, address, &size);
    int64_t value = 0;
    if (data)
        memcpy(&value, data, MIN(MIN(size, bytes), sizeof value));
    return value;
}

bool binary_pointer_at(const Binary *binary, uint64_t address, Pointer *pointer)
{
    if (!ranges_hold(binary->settled, address))
        return false;
    const Pointer *relocated = g_hash_table_lookup(binary->relocated, GSIZE_TO_POINTER(address));
    *pointer = relocated
                   ? *relocated
                   : (Pointer){.address = binary_initial_value(binary, address, sizeof address)};
    return true;
}

GArray *binary_data_symbols(const Binary *binary, const char *prefix)
{
    Section symbols = section_of_type(debug_file_symbols(binary->file), SHT_SYMTAB);
    if (!symbols.data)
        symbols = section_of_type(debug_file_elf(binary->file), SHT_DYNSYM);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(DataSymbol));
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
        DataSymbol data = {text_in(&symbols, symbol.st_name), symbol.st_value, symbol.st_size};
        if (data.name && symbol.st_shndx != SHN_UNDEF && g_str_has_prefix(data.name, prefix))
            g_array_append_val(found, data);
    }
    return found;
}
