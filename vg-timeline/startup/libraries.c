#include "startup/libraries.h"

#include <elf.h>

#include "tool/system.h"

enum {
    MAX_NEEDS_BYTES = 64 << 10
};

static Library *newest;
static uint32_t last_id;

Library *libraries_newest(void)
{
    return newest;
}

static bool holds(const Library *library, uint64_t address)
{
    return address - library->extent.address < library->extent.bytes;
}

Library *libraries_at(uint64_t address)
{
    /* Every block that is translated asks, and mostly stays where the last one was. */
    static Library *recent;
    if (recent && holds(recent, address))
        return recent;
    for (recent = newest; recent && !holds(recent, address);)
        recent = recent->next;
    return recent;
}

static VgtBytes needs_of(const ElfFile *elf)
{
    static uint8_t names[MAX_NEEDS_BYTES];
    size_t used = 0;
    for (size_t index = 0;; index++) {
        VgtBytes name = elf_dynamic_name(elf, DT_NEEDED, index);
        if (!name.size || name.size >= sizeof names - used)
            return (VgtBytes){names, used};
        VG_(memcpy)(names + used, name.data, name.size);
        used += name.size;
        names[used++] = 0;
    }
}

static ElfRange biased(ElfRange range, uint64_t bias)
{
    return (ElfRange){range.address + bias, range.bytes};
}

void libraries_add(const ElfFile *elf, VgtObjectKind kind, VgtBytes file, uint64_t bias)
{
    ElfRange extent = biased(elf_extent(elf), bias);
    if (libraries_at(extent.address))
        return;
    Library *library = host_alloc_for_good(sizeof *library);
    *library = (Library){.next = newest,
                         .extent = extent,
                         .id = ++last_id,
                         .born = writer_generation,
                         .kind = kind,
                         .file = bytes_copy(file),
                         .soname = bytes_copy(elf_dynamic_name(elf, DT_SONAME, 0)),
                         .needs = bytes_copy(needs_of(elf))};
    for (VgtStepList list = VGT_LIST_PREINIT_ARRAY; list <= VGT_LIST_FINI; list++)
        library->lists[list] = biased(elf_function_list(elf, list), bias);
    newest = library;
    libraries_define(library);
}

void libraries_add_mapping(uint64_t address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const char *name = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    if (!name)
        return;
    /* Mapping a file moves Valgrind's segments and their names. */
    char *path = text_printf("%s", name);
    VgtBytes file = system_map_file(path, NULL);
    ElfFile *elf = elf_open(file);
    uint64_t origin;
    if (elf && elf_address_of(elf, 0, &origin))
        libraries_add(elf, VGT_OBJECT_LIBRARY, bytes_of_text(path), address - origin);
    elf_close(elf);
    system_unmap_file(file);
    VG_(free)(path);
}

void libraries_unmap(uintptr_t address, size_t bytes)
{
    for (Library **link = &newest, *library; (library = *link);)
        if (library->extent.address - address < bytes) {
            library->extent.bytes = 0;
            *link = library->next;
        } else {
            link = &library->next;
        }
}

uint32_t libraries_define(Library *library)
{
    if (!library)
        return 0;
    if (writer_claim(&library->written))
        writer_put(&(VgtRecord){.kind = VGT_RECORD_LIBRARY,
                                .library = {.id = library->id,
                                            .kind = library->kind,
                                            .file = library->file,
                                            .soname = library->soname,
                                            .needs = library->needs,
                                            .inherited = library->born != writer_generation}});
    return library->id;
}
