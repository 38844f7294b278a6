#include "debug/debug_file.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "debug/regular_file.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
    Elf *elf;
    int descriptor; /* by which libdw finds the folder of split DWARF; valid with `elf` */
    uint64_t modified;
} ElfImage;

struct DebugFile {
    char *path, *build_id;
    DebugSearch search;
    ElfImage object, separate;
    bool sought_separate, sought_dwarf;
    Dwarf *dwarf;
};

static char *build_id_of(Elf *elf)
{
    const void *bytes;
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0, size = dwelf_elf_gnu_build_id(elf, &bytes); i < size; i++)
        g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(text, FALSE);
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

DebugFile *debug_file_open(const char *path, const char *build_id, DebugSearch search)
{
    elf_version(EV_CURRENT);
    DebugFile *file = g_new0(DebugFile, 1);
    file->path = realpath(path, NULL);
    file->search = search;
    file->object = open_image(path, build_id);
    file->build_id = file->object.elf ? build_id_of(file->object.elf) : g_strdup(build_id ?: "");
    return file;
}

void debug_file_free(DebugFile *file)
{
    if (!file)
        return;
    dwarf_end(file->dwarf);
    close_image(&file->separate);
    close_image(&file->object);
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
    return crc32_z(0, (const Bytef *)bytes, size);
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

Dwarf *debug_file_dwarf(DebugFile *file)
{
    if (!file->sought_dwarf && has_dwarf(debug_file_symbols(file)))
        file->dwarf = dwarf_begin_elf(debug_file_symbols(file), DWARF_C_READ, NULL);
    file->sought_dwarf = true;
    return file->dwarf;
}

const uint8_t *debug_file_bytes_at(const DebugFile *file, uint64_t address, size_t *size)
{
    size_t file_size;
    const char *bytes = file->object.elf ? elf_rawfile(file->object.elf, &file_size) : NULL;
    GElf_Phdr segment;
    for (int i = 0; bytes && gelf_getphdr(file->object.elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset < segment.p_filesz &&
            segment.p_offset <= file_size && segment.p_filesz <= file_size - segment.p_offset) {
            *size = segment.p_filesz - offset;
            return (const uint8_t *)bytes + segment.p_offset + offset;
        }
    }
    return NULL;
}
