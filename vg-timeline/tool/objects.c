#include "tool/objects.h"

#include "core/writer.h"
#include "tool/observers.h"
#include "tool/system.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

enum {
    RECENT_FUNCTIONS = 1 << 12,
    MAX_BUILD_ID_BYTES = 64,
    /* A linker can fold thousands of functions into one. */
    MAX_ALIAS_BYTES = 256 << 10
};

typedef struct {
    VgtBytes bytes;
    ElfFile *elf;
} OpenFile;

/* One load of a file, from when code first runs in it until that code is unmapped. */
typedef struct Load {
    struct Load *next;
    Addr start, end; /* around its code */
    ULong device, inode;
    Addr file_origin; /* where the file's first byte would lie */
    Object *object;
    OpenFile file, debug_file;
    Table functions; /* by address */
} Load;

/* What is kept of one, so that a plug-in that is loaded again and again at one address keeps its
 * functions, and so its calls and paths. */
typedef struct {
    Object *object; /* NULL while it is loaded again */
    Table functions;
} PastLoad;

static Load *loads;
static Table past_loads;
static Addr loader_entry_point, program_entry_point;
static Function *recent_functions[RECENT_FUNCTIONS];

/* Each object's symbols are read here, when first needed. The core's reader would spend longer on
 * DWARF than a short program takes to run. */
ULong WRAP(vgPlain_di_notify_mmap)(Addr address, Bool allow_own_files, Int fd)
{
    return 0;
}

void objects_init(Addr loader_entry, Addr program_entry)
{
    loader_entry_point = loader_entry;
    program_entry_point = program_entry;
}

static void close_file(OpenFile *file)
{
    elf_close(file->elf);
    system_unmap_file(file->bytes);
    *file = (OpenFile){0};
}

static OpenFile open_file(const char *path, struct vg_stat *status)
{
    OpenFile file = {.bytes = system_map_file(path, status)};
    file.elf = elf_open(file.bytes);
    if (!file.elf)
        close_file(&file);
    return file;
}

/* Takes over `path`. */
static void try_debug_file(Load *load, char *path)
{
    if (!load->debug_file.elf)
        load->debug_file = open_file(path, NULL);
    VG_(free)(path);
    if (!load->debug_file.elf)
        return;
    if (elf_is_stripped(load->debug_file.elf) ||
        !bytes_equal(elf_build_id(load->file.elf), elf_build_id(load->debug_file.elf)))
        close_file(&load->debug_file);
}

/* Looks where GDB does. */
static void find_debug_file(Load *load, const char *path)
{
    VgtBytes id = elf_build_id(load->file.elf), link = elf_debug_link(load->file.elf);
    if (id.size < 2 || id.size > MAX_BUILD_ID_BYTES)
        return;
    char hex[2 * MAX_BUILD_ID_BYTES + 1];
    for (size_t i = 0; i < id.size; i++)
        VG_(sprintf)(hex + 2 * i, "%02x", id.data[i]);
    try_debug_file(
        load, text_printf(SYSTEM_DEBUG_FOLDER "/.build-id/%c%c/%s.debug", hex[0], hex[1], hex + 2));
    if (!link.size || link.size >= MAX_PATH_BYTES)
        return;
    char name[MAX_PATH_BYTES];
    VG_(memcpy)(name, link.data, link.size);
    name[link.size] = 0;
    const char *folder = VG_(dirname)(path);
    try_debug_file(load, text_printf("%s/%s", folder, name));
    try_debug_file(load, text_printf("%s/.debug/%s", folder, name));
    try_debug_file(load, text_printf(SYSTEM_DEBUG_FOLDER "%s/%s", folder, name));
}

static bool maps_same_file(const NSegment *segment, Addr address)
{
    const NSegment *other = VG_(am_find_nsegment)(address);
    return other && other->kind == SkFileC && other->dev == segment->dev &&
           other->ino == segment->ino;
}

static VgtObjectKind kind_of(const NSegment *segment)
{
    if (maps_same_file(segment, program_entry_point))
        return VGT_OBJECT_PROGRAM;
    return maps_same_file(segment, loader_entry_point) ? VGT_OBJECT_LOADER : VGT_OBJECT_LIBRARY;
}

/* A program that was started by a relative name keeps it, so that the trace does not depend on
 * what the working directory is called. */
static const char *name_for_trace(const NSegment *segment, const char *path)
{
    const char *typed = VG_(args_the_exename);
    if (typed[0] == '/' || !VG_(strchr)(typed, '/') || kind_of(segment) != VGT_OBJECT_PROGRAM)
        return path;
    /* For a script, the program is its interpreter. */
    struct vg_stat status;
    bool is_same = !sr_isError(VG_(stat)(typed, &status)) && status.ino == segment->ino;
    return is_same ? typed : path;
}

/* Sealing cannot find a file by a relative name, or know it again without a build id. */
static void write_home(const Object *object, const char *path, const struct vg_stat *status)
{
    if (object->file.data[0] == '/' && object->build_id.size)
        return;
    uint64_t modified = status->mtime * UINT64_C(1000000000) + status->mtime_nsec;
    writer_put(&(VgtRecord){
        .kind = VGT_RECORD_OBJECT_HOME,
        .object_home = {object->file, object->build_id, bytes_of_text(path), modified}});
}

static uint64_t key_of(const Object *object)
{
    uint64_t key = 0;
    VG_(memcpy)(&key, object->build_id.data, VG_MIN(object->build_id.size, sizeof key));
    return key ^ object->bias;
}

static bool take_over_past_load(Load *load, const Object *object)
{
    PastLoad *past = object->build_id.size ? table_find(&past_loads, key_of(object)) : NULL;
    if (!past || !past->object || past->object->bias != object->bias ||
        !bytes_equal(past->object->file, object->file) ||
        !bytes_equal(past->object->build_id, object->build_id))
        return false;
    load->object = past->object;
    load->functions = past->functions;
    *past = (PastLoad){0};
    return true;
}

static Load *add_load(NSegment segment, const char *path, Addr address)
{
    Load *load = host_alloc(sizeof *load);
    *load = (Load){.next = loads,
                   .start = segment.start,
                   .end = segment.end + 1,
                   .device = segment.dev,
                   .inode = segment.ino,
                   .file_origin = segment.start - (Addr)segment.offset};
    Object object = {.kind = kind_of(&segment),
                     .file = bytes_of_text(name_for_trace(&segment, path)),
                     .bias = load->file_origin};

    struct vg_stat status;
    uint64_t elf_address;
    load->file = open_file(path, &status);
    /* The name may by now belong to another file. */
    if (load->file.elf && status.ino == segment.ino &&
        elf_address_of(load->file.elf, address - load->file_origin, &elf_address)) {
        object.bias = address - elf_address;
        object.build_id = elf_build_id(load->file.elf);
        write_home(&object, path, &status);
        if (elf_is_stripped(load->file.elf))
            find_debug_file(load, path);
        elf_load_symbols(load->file.elf, load->debug_file.elf ?: load->file.elf);
    } else {
        close_file(&load->file);
    }
    if (!take_over_past_load(load, &object))
        load->object = code_add_object(object);
    loads = load;
    OBSERVERS_TELL(object_found, load->object, load->file.elf);
    return load;
}

static Load *known_load_at(Addr address)
{
    Load *load = loads;
    while (load && (address < load->start || address >= load->end))
        load = load->next;
    return load;
}

static Load *load_at(Addr address)
{
    Load *known = known_load_at(address);
    if (known)
        return known;

    /* JIT compilers map their own code from files too, but share it with a writable view. */
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const char *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    if (!path || !segment->hasX || text_after_prefix(path, "/memfd:"))
        return NULL;
    /* A program that changes the protection of its code splits the mapping. */
    for (Load *load = loads; load; load = load->next)
        if (load->device == segment->dev && load->inode == segment->ino &&
            load->file_origin == segment->start - (Addr)segment->offset) {
            load->start = VG_MIN(load->start, segment->start);
            load->end = VG_MAX(load->end, segment->end + 1);
            return load;
        }
    /* Mapping files moves Valgrind's segments and their names, so work on copies. */
    char *path_copy = text_printf("%s", path);
    Load *load = add_load(*segment, path_copy, address);
    VG_(free)(path_copy);
    return load;
}

/* All generated code is one function. It is taken to lie in the mapping that was last asked for. */
static Function *generated_code;

static Function *generated_function_at(Addr address)
{
    if (!generated_code)
        generated_code = code_add_function(
            (Function){.kind = VGT_FUNCTION_GENERATED,
                       .object = code_add_object((Object){.kind = VGT_OBJECT_GENERATED})});
    const NSegment *segment = VG_(am_find_nsegment)(address);
    bool is_mapped = segment && segment->kind != SkResvn;
    generated_code->address = is_mapped ? segment->start : address;
    generated_code->mapped_bytes = is_mapped ? segment->end + 1 - segment->start : 0;
    return generated_code;
}

static Function *look_up_function(Addr address)
{
    Load *load = load_at(address);
    if (!load)
        return generated_function_at(address);
    uint64_t bias = load->object->bias;
    ElfFunction found = {VGT_FUNCTION_UNNAMED, load->start - bias, load->end - bias, {0}};
    if (load->file.elf)
        found = elf_function_at(load->file.elf, address - bias);
    Function *function = table_find(&load->functions, found.start);
    if (!function) {
        uint64_t size = VG_MIN(found.end - found.start, UINT32_MAX);
        static uint8_t aliases[MAX_ALIAS_BYTES];
        size_t alias_bytes =
            found.name.size ? elf_aliases_at(load->file.elf, found.start, aliases, sizeof aliases)
                            : 0;
        function = code_add_function((Function){.address = found.start + bias,

                                                .kind = found.kind,
                                                .object = load->object,
                                                .offset = found.start,
                                                .size = size,
                                                .name = found.name,
                                                .aliases = {aliases, alias_bytes}});
        table_add(&load->functions, found.start, function);
    }
    function->mapped_bytes = function->size;
    return function;
}

Function *host_function_at(uint64_t address)
{
    Function **recent = &recent_functions[hash_key(address >> 6) % RECENT_FUNCTIONS];
    if (!*recent || !function_holds(*recent, address))
        *recent = look_up_function(address);
    return *recent;
}

const ElfFile *objects_elf_at(Addr address)
{
    const Load *load = load_at(address);
    return load ? load->file.elf : NULL;
}

VgtBytes objects_symbol_at(Addr address)
{
    const Load *load = known_load_at(address);
    if (!load || !load->file.elf)
        return (VgtBytes){0};
    ElfFunction found = elf_function_at(load->file.elf, address - load->object->bias);
    return found.start == address - load->object->bias ? found.name : (VgtBytes){0};
}

static void mark_unmapped(void *function)
{
    ((Function *)function)->mapped_bytes = 0;
}

static void keep_as_past_load(const Load *load)
{
    PastLoad *past = table_find(&past_loads, key_of(load->object));
    if (!past)
        table_add(&past_loads, key_of(load->object), past = host_alloc(sizeof *past));
    table_clear(&past->functions, NULL);
    *past = (PastLoad){load->object, load->functions};
}

void objects_unmap(Addr address, SizeT bytes)
{
    if (generated_code)
        mark_unmapped(generated_code);
    for (Load **link = &loads, *load; (load = *link);) {
        if (address >= load->end || address + bytes <= load->start) {
            link = &load->next;
            continue;
        }
        *link = load->next;
        table_visit(&load->functions, mark_unmapped);
        keep_as_past_load(load);
        code_forget_targets();
        close_file(&load->file);
        close_file(&load->debug_file);
        host_free(load, sizeof *load);
    }
}
