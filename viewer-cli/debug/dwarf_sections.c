#include "debug/dwarf_sections.h"

#include <gelf.h>
#include <libdeflate.h>

#include "base/huge_pages.h"
#include "base/job.h"

enum {
    MAX_GROWTH = 1032, /* that the deflate format allows */
    MIN_BYTES_FOR_A_JOB = 1 << 20
};

typedef struct {
    Elf_Scn *section;
    const uint8_t *stored;
    size_t stored_bytes, bytes;
    uint8_t *inflated; /* NULL if that failed */
    Job job;
} Inflation;

static bool is_needed(const char *name, DwarfUse use)
{
    static const char *const never[] = {".debug_frame", ".debug_macinfo", ".debug_macro",
                                        ".debug_pubnames", NULL};
    return !g_strv_contains(never, name) &&
           (use == DWARF_FOR_VARIABLES || !g_str_has_prefix(name, ".debug_loc"));
}

static void inflate_section(void *data)
{
    Inflation *inflation = data;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    inflation->inflated = prefer_huge_pages(g_try_malloc(inflation->bytes));
    if (!decompressor || !inflation->inflated ||
        libdeflate_zlib_decompress(decompressor, inflation->stored, inflation->stored_bytes,
                                   inflation->inflated, inflation->bytes,
                                   NULL) != LIBDEFLATE_SUCCESS)
        g_clear_pointer(&inflation->inflated, g_free);
    libdeflate_free_decompressor(decompressor);
}

/* What is left out here is left to libdw. */
static void plan_inflation(Elf *elf, Elf_Scn *section, GArray *inflations)
{
    GElf_Chdr header;
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getchdr(section, &header) || header.ch_type != ELFCOMPRESS_ZLIB ||
        header.ch_size / MAX_GROWTH > data->d_size)
        return;
    size_t header_bytes = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
    Inflation inflation = {.section = section,
                           .stored = (const uint8_t *)data->d_buf + header_bytes,
                           .stored_bytes = data->d_size - header_bytes,
                           .bytes = header.ch_size};
    g_array_append_val(inflations, inflation);
}

static GArray *hide_or_plan(Elf *elf, DwarfUse use)
{
    GArray *inflations = g_array_new(FALSE, FALSE, sizeof(Inflation));
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        const char *name = elf_strptr(elf, names, header.sh_name) ?: "";
        if (!g_str_has_prefix(name, ".debug_"))
            continue;
        header.sh_type = is_needed(name, use) ? SHT_PROGBITS : SHT_NOBITS;
        if (gelf_update_shdr(section, &header) && header.sh_type == SHT_PROGBITS)
            plan_inflation(elf, section, inflations);
    }
    return inflations;
}

static void replace_contents(const Inflation *inflation)
{
    Elf_Data *data = elf_getdata(inflation->section, NULL);
    data->d_buf = inflation->inflated;
    data->d_size = inflation->bytes;
    data->d_type = ELF_T_BYTE;
    GElf_Shdr header;
    gelf_getshdr(inflation->section, &header);
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = inflation->bytes;
    gelf_update_shdr(inflation->section, &header);
}

void dwarf_sections_prepare(Elf *elf, DwarfUse use, GPtrArray *buffers)
{
    g_autoptr(GArray) inflations = hide_or_plan(elf, use);
    for (guint i = 0; i < inflations->len; i++) {
        Inflation *inflation = &g_array_index(inflations, Inflation, i);
        job_start_if(inflation->bytes >= MIN_BYTES_FOR_A_JOB, &inflation->job, inflate_section,
                     inflation);
    }
    for (guint i = 0; i < inflations->len; i++) {
        Inflation *inflation = &g_array_index(inflations, Inflation, i);
        job_finish(&inflation->job);
        if (inflation->inflated) {
            replace_contents(inflation);
            g_ptr_array_add(buffers, inflation->inflated);
        }
    }
}
