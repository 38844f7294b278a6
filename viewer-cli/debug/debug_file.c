#include "debug/debug_file.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hexadecimal.h"
#include "debug/regular_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
    Elf *elf;
    int descriptor; /* by which libdw finds the folder of split DWARF; valid with `elf` */
    uint64_t modified;
} ElfImage;

typedef struct {
    uint64_t address, size;
    const uint8_t *bytes;
} Segment;

struct DebugFile {
    char *path, *build_id;
    DebugSearch search;
    ElfImage object, separate;
    bool sought_separate;
    GPtrArray *inflated; /* the bytes of sections */
    GArray *segments;
};

static char *build_id_of(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return hexadecimal(bytes, MAX(size, 0));
}

static void close_image(ElfImage *image)
{
    if (image->elf) {
        elf_end(image->elf);
        close(image->descriptor);
    }
    *image = (ElfImage){0};
}

static ElfImage open_image(const char *path, const char *build_id)
{
    ElfImage image = {0};
    image.descriptor = regular_file_open(path, &image.modified);
    if (image.descriptor >= 0 && !(image.elf = elf_begin(image.descriptor, ELF_C_READ_MMAP, NULL)))
        close(image.descriptor);
    g_autofree char *found = elf_kind(image.elf) == ELF_K_ELF ? build_id_of(image.elf) : NULL;
    if (!found || (build_id && !g_str_equal(found, build_id)))
        close_image(&image);
    return image;
}

static GArray *segments_of(Elf *elf)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    size_t size;
    const uint8_t *bytes = elf ? (const uint8_t *)elf_rawfile(elf, &size) : NULL;
    GElf_Phdr header;
    for (int i = 0; bytes && gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type != PT_LOAD || header.p_offset > size ||
            header.p_filesz > size - header.p_offset)
            continue;
        Segment segment = {header.p_vaddr, header.p_filesz, bytes + header.p_offset};
        g_array_append_val(segments, segment);
    }
    return segments;
}

DebugFile *debug_file_open(const char *path, const char *build_id, DebugSearch search)
{
    elf_version(EV_CURRENT);
    DebugFile *file = g_new0(DebugFile, 1);
    file->path = realpath(path, NULL);
    file->search = search;
    file->object = open_image(path, build_id);
    file->build_id = file->object.elf ? build_id_of(file->object.elf) : g_strdup(build_id ?: "");
    file->inflated = g_ptr_array_new_with_free_func(g_free);
    file->segments = segments_of(file->object.elf);
    return file;
}

void debug_file_free(DebugFile *file)
{
    if (!file)
        return;
    close_image(&file->separate);
    close_image(&file->object);
    g_ptr_array_unref(file->inflated);
    g_array_unref(file->segments);
    free(file->path);
    g_free(file->build_id);
    g_free(file);
}

Elf *debug_file_elf(const DebugFile *file)
{
    return file->object.elf;
}

uint64_t debug_file_modified(const DebugFile *file)
{
    return file->object.modified;
}

uint64_t debug_file_fingerprint(const DebugFile *file)
{
    size_t size;
    const char *bytes = elf_rawfile(file->object.elf, &size);
    return bytes ? fingerprint_of(bytes, size) : 0;
}

static bool has_dwarf(Elf *elf)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && g_str_has_suffix(name, "debug_info") && header.sh_type != SHT_NOBITS)
            return true;
    }
    return false;
}

static GElf_Word checksum_of(Elf *elf)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return libdeflate_crc32(0, bytes, size);
}

/* Takes over `path`. Without a build id, only the link's checksum tells a stale file. */
static void try_separate(DebugFile *file, char *path, GElf_Word checksum)
{
    ElfImage *image = &file->separate;
    if (!image->elf) {
        *image = open_image(path, file->build_id);
        if (!has_dwarf(image->elf) || (!*file->build_id && checksum_of(image->elf) != checksum))
            close_image(image);
    }
    g_free(path);
}

/* Looks where GDB does. */
static void find_separate(DebugFile *file)
{
    bool system = file->search == DEBUG_SEARCH_SYSTEM;
    GElf_Word checksum;
    const char *link = file->object.elf && file->path
                           ? dwelf_elf_gnu_debuglink(file->object.elf, &checksum)
                           : NULL;
    if (link) {
        g_autofree char *folder = g_path_get_dirname(file->path);
        try_separate(file, g_build_filename(folder, link, NULL), checksum);
        try_separate(file, g_build_filename(folder, ".debug", link, NULL), checksum);
        if (system)
            try_separate(file, g_build_filename(SYSTEM_DEBUG_FOLDER, folder, link, NULL), checksum);
    }
    if (system && strlen(file->build_id) > 2)
        try_separate(file,
                     g_strdup_printf(SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", file->build_id,
                                     file->build_id + 2),
                     0);
}

Elf *debug_file_symbols(DebugFile *file)
{
    if (!file->sought_separate && !has_dwarf(file->object.elf))
        find_separate(file);
    file->sought_separate = true;
    return file->separate.elf ?: file->object.elf;
}

bool debug_file_has_dwarf(DebugFile *file)
{
    return has_dwarf(debug_file_symbols(file));
}

Dwarf *debug_file_begin_dwarf(DebugFile *file, DwarfUse use)
{
    if (!debug_file_has_dwarf(file))
        return NULL;
    dwarf_sections_prepare(debug_file_symbols(file), use, file->inflated);
    return dwarf_begin_elf(debug_file_symbols(file), DWARF_C_READ, NULL);
}

const uint8_t *debug_file_bytes_at(const DebugFile *file, uint64_t address, size_t *size)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const Segment *segment = &g_array_index(file->segments, Segment, i);
        uint64_t offset = address - segment->address;
        if (offset < segment->size) {
            *size = segment->size - offset;
            return segment->bytes + offset;
        }
    }
    return NULL;
}
