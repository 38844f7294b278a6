/* The ELF reader on this program's own file, whole and with seeded damage to its tables.
 * The linker is the oracle for the whole file. For any file, functions must tile the addresses. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "core/elf_file.h"
#include "core_host.h"

enum {
    MUTANTS = 400,
    MAX_DAMAGES = 12,
    LOOK_UPS = 150
};

static uint8_t *file;
static size_t file_bytes;
static Elf64_Ehdr header;

static int read_own_file(void **state)
{
    (void)state;
    struct stat status;
    FILE *stream = fopen("/proc/self/exe", "rb");
    if (!stream)
        return -1;
    if (!fstat(fileno(stream), &status) && (file = malloc((size_t)status.st_size)))
        file_bytes = fread(file, 1, (size_t)status.st_size, stream);
    fclose(stream);
    if (!file || file_bytes < sizeof header)
        return -1;
    memcpy(&header, file, sizeof header);
    return 0;
}

static Elf64_Shdr *section(const char *name)
{
    Elf64_Shdr *sections = (Elf64_Shdr *)(file + header.e_shoff);
    const char *names = (const char *)file + sections[header.e_shstrndx].sh_offset;
    while (strcmp(names + sections->sh_name, name) != 0)
        sections++;
    return sections;
}

static ElfFile *open_with_symbols(const uint8_t *bytes, size_t size)
{
    ElfFile *elf = elf_open((VgtBytes){bytes, size});
    if (elf)
        elf_load_symbols(elf, elf);
    return elf;
}

static void assert_tiled_at(const ElfFile *elf, uint64_t address)
{
    if (address == UINT64_MAX) /* Ends are exclusive. */
        return;
    ElfFunction function = elf_function_at(elf, address);
    assert_in_range(address, function.start, function.end - 1);
    uint64_t others[] = {function.start, function.end - 1,
                         function.start + random_below(function.end - function.start)};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        ElfFunction other = elf_function_at(elf, others[i]);
        assert_int_equal(other.start, function.start);
        assert_int_equal(other.end, function.end);
        assert_int_equal(other.kind, function.kind);
    }
}

static void assert_finds_own_functions(VgtFunctionKind kind)
{
#define KNOWN(function)                \
    {                                  \
#function, (uintptr_t)function \
    }
    const struct {
        const char *name;
        uint64_t address;
    } known[] = {KNOWN(read_own_file), KNOWN(assert_tiled_at), KNOWN(elf_open),
                 KNOWN(elf_function_at), KNOWN(host_alloc)};
    uint64_t bias = getauxval(AT_ENTRY) - header.e_entry;
    ElfFile *elf = open_with_symbols(file, file_bytes);
    assert_int_equal(elf_is_stripped(elf), kind == VGT_FUNCTION_UNNAMED);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        ElfFunction function = elf_function_at(elf, known[i].address - bias + 1);
        assert_int_equal(function.start, known[i].address - bias);
        assert_int_equal(function.kind, kind);
        assert_true(
            bytes_equal_text(function.name, kind == VGT_FUNCTION_NAMED ? known[i].name : ""));
    }
    assert_int_equal(elf_function_at(elf, section(".plt")->sh_addr).kind, VGT_FUNCTION_PLT);

    uint64_t address = 0;
    assert_true(elf_address_of(elf, section(".text")->sh_offset, &address));
    assert_int_equal(address, section(".text")->sh_addr);
    elf_close(elf);
}

static void functions_are_found_by_symbol_then_by_unwind_table(void **state)
{
    (void)state;
    assert_finds_own_functions(VGT_FUNCTION_NAMED);

    Elf64_Shdr *symbols = section(".symtab"), saved = *symbols;
    symbols->sh_name = 0;
    assert_finds_own_functions(VGT_FUNCTION_UNNAMED);

    /* As in a static program, which has unwind tables but no index of them. */
    uint8_t *index_encoding = file + section(".eh_frame_hdr")->sh_offset + 3;
    *index_encoding ^= 0xff;
    assert_finds_own_functions(VGT_FUNCTION_UNNAMED);
    *index_encoding ^= 0xff;
    *symbols = saved;
}

/* Some linkers name each stub. */
static void symbols_do_not_split_a_plt(void **state)
{
    (void)state;
    const Elf64_Shdr *plt = section(".plt");
    Elf64_Sym *symbol = (Elf64_Sym *)(file + section(".symtab")->sh_offset);
    while (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_size)
        symbol++;
    Elf64_Sym saved = *symbol;
    symbol->st_value = plt->sh_addr + 16;
    symbol->st_size = 16;

    ElfFile *elf = open_with_symbols(file, file_bytes);
    assert_int_equal(elf_function_at(elf, symbol->st_value).kind, VGT_FUNCTION_PLT);
    assert_tiled_at(elf, symbol->st_value);
    elf_close(elf);
    *symbol = saved;
}

static uint64_t random_code_address(uint64_t code_end)
{
    return random_below(8) ? random_below(code_end) : random_magnitude();
}

static void ignore_resolver(uint64_t address, void *data)
{
    (void)address;
    (void)data;
}

static void look_everywhere(const uint8_t *bytes, size_t size, uint64_t code_end)
{
    ElfFile *elf = open_with_symbols(bytes, size);
    if (!elf)
        return;
    VgtBytes texts[] = {elf_build_id(elf), elf_debug_link(elf), elf_dynamic_name(elf, DT_NEEDED, 0),
                        elf_function_at(elf, random_below(code_end)).name};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_true(!texts[i].size ||
                    (texts[i].data >= bytes && texts[i].data + texts[i].size <= bytes + size));
    assert_false(elf_mentions_symbol(elf, "no symbol has spaces"));
    for (VgtStepList list = VGT_LIST_PREINIT_ARRAY; list <= VGT_LIST_FINI; list++)
        elf_function_list(elf, list);
    elf_extent(elf);
    elf_visit_resolvers(elf, ignore_resolver, NULL);
    elf_address_of(elf, random_magnitude(), &(uint64_t){0});
    for (int i = 0; i < LOOK_UPS; i++)
        assert_tiled_at(elf, random_code_address(code_end));
    elf_close(elf);
}

static void damaged_files_are_read_within_bounds_and_stay_tiled(void **state)
{
    (void)state;
    static const char *const names[] = {".symtab",       ".strtab",   ".shstrtab",
                                        ".eh_frame_hdr", ".eh_frame", ".dynsym"};
    ElfRange tables[COUNT_OF(names) + 3] = {{0, sizeof header},
                                            {header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)},
                                            {header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        tables[3 + i] = (ElfRange){section(names[i])->sh_offset, section(names[i])->sh_size};
    uint64_t code_end = section(".text")->sh_addr + section(".text")->sh_size;
    size_t symbols_name = (size_t)((uint8_t *)&section(".symtab")->sh_name - file);

    for (int mutant = 0; mutant < MUTANTS; mutant++) {
        size_t size = random_below(10) ? file_bytes : 1 + random_magnitude() % file_bytes;
        uint8_t *bytes = memcpy(host_alloc(size), file, size);
        if (size == file_bytes && random_below(2))
            bytes[symbols_name] ^= 1; /* strips it */
        for (uint64_t damages = random_below(MAX_DAMAGES); damages; damages--) {
            ElfRange table = tables[random_below(COUNT_OF(tables))];
            size_t width = (size_t)1 << random_below(4);
            uint64_t at = (table.address + random_below(table.bytes)) / width * width;
            uint64_t value = random_code_address(code_end);
            value = random_below(4) ? value : ~value;
            if (at + width <= size)
                memcpy(bytes + at, &value, width);
        }
        look_everywhere(bytes, size, code_end);
        host_free(bytes, size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_found_by_symbol_then_by_unwind_table),
        cmocka_unit_test(symbols_do_not_split_a_plt),
        cmocka_unit_test(damaged_files_are_read_within_bounds_and_stay_tiled),
    };
    return cmocka_run_group_tests(tests, read_own_file, NULL);
}
