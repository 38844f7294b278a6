#include "startup/loader.h"

#include <link.h>

#include "startup/steps.h"
#include "tool/amd64.h"
#include "tool/system.h"

enum {
    NO_REGISTER = -1,
    MMAP_OFFSET_ARGUMENT = 5
};

typedef struct {
    const char *name;
    VgtStepKind kind;
    int map, request; /* the registers that hold a link_map and a library's name */
    bool returns_map;
} LoaderFunction;

static const LoaderFunction loader_functions[] = {
    {"_dl_map_object", VGT_STEP_SEARCH, NO_REGISTER, REGISTER_ARGUMENT1, true},
    {"_dl_map_new_object", VGT_STEP_SEARCH, NO_REGISTER, REGISTER_ARGUMENT1, true},
    {"_dl_map_object_from_fd", VGT_STEP_MAPPING, NO_REGISTER, NO_REGISTER, true},
    {"_dl_check_map_versions", VGT_STEP_VERSIONS, REGISTER_ARGUMENT0, NO_REGISTER, false},
    {"_dl_relocate_object", VGT_STEP_RELOCATION, REGISTER_ARGUMENT0, NO_REGISTER, false},
    {"_dl_relocate_object_no_relro", VGT_STEP_RELOCATION, REGISTER_ARGUMENT0, NO_REGISTER, false},
    {"_dl_lookup_symbol_x", VGT_STEP_LOOKUP, NO_REGISTER, NO_REGISTER, false},
    {"dlopen", VGT_STEP_DLOPEN, NO_REGISTER, REGISTER_ARGUMENT0, true},
    {"dlmopen", VGT_STEP_DLOPEN, NO_REGISTER, REGISTER_ARGUMENT1, true},
    /* The C library loads name services and character sets by itself. */
    {"__libc_dlopen_mode", VGT_STEP_DLOPEN, NO_REGISTER, REGISTER_ARGUMENT0, true},
    {"_dl_open", VGT_STEP_DLOPEN, NO_REGISTER, REGISTER_ARGUMENT0, true},
    {"dlclose", VGT_STEP_DLCLOSE, REGISTER_ARGUMENT0, NO_REGISTER, false},
    {"_dl_close", VGT_STEP_DLCLOSE, REGISTER_ARGUMENT0, NO_REGISTER, false},
};

/* A set, by object and address. */
static Table resolvers;

/* The function that a lazy bind has found and is about to jump to. */
static Function *bound;
static bool bound_was_watched;

/* A handle from dlopen is a link_map too, in musl as in glibc. */
static Library *library_of_map(Addr address)
{
    struct link_map map;
    return program_read(address, &map, sizeof map) ? libraries_at((Addr)map.l_ld) : NULL;
}

static void take_returned_map(Step *step)
{
    step->library = library_of_map(register_now(REGISTER_RESULT));
}

static void enter_loader_function(const void *data)
{
    const LoaderFunction *known = data;
    if (known->kind == VGT_STEP_LOOKUP) {
        if (steps_current_is(VGT_STEP_RELOCATION))
            steps_begin_lookup();
        return;
    }
    /* One kind of step can pass through several of these functions. */
    if (steps_current_is(known->kind))
        return;
    Step step = {.kind = known->kind, .on_return = known->returns_map ? take_returned_map : NULL};
    if (known->map != NO_REGISTER)
        step.library = library_of_map(register_now(known->map));
    steps_begin(step, known->request == NO_REGISTER
                          ? (VgtBytes){0}
                          : program_string(register_now(known->request), MAX_PATH_BYTES));
}

/* ---- ifunc resolvers ---- */

static uint64_t resolver_key(const Object *object, Addr address)
{
    return pair_key(object->id, (uint32_t)address);
}

static void add_resolver(uint64_t offset, void *data)
{
    const Object *object = data;
    uint64_t key = resolver_key(object, offset + object->bias);
    if (!table_find(&resolvers, key))
        table_add(&resolvers, key, data);
}

void loader_find_resolvers(const Object *object, const ElfFile *elf)
{
    elf_visit_resolvers(elf, add_resolver, (void *)object);
}

bool loader_is_resolver(const Function *function, Addr address)
{
    return table_find(&resolvers, resolver_key(function->object, address));
}

static void enter_resolver(const void *address)
{
    if (steps_current_is(VGT_STEP_IFUNC))
        return;
    bool is_for_another =
        steps_current_is(VGT_STEP_RELOCATION) || steps_current_is(VGT_STEP_LAZY_BIND);
    steps_begin(
        (Step){.kind = VGT_STEP_IFUNC,
               .library = is_for_another ? steps_current()->library : libraries_at((Addr)address),
               .function = host_function_at((Addr)address),
               .entry = (Addr)address},
        (VgtBytes){0});
}

/* ---- Lazy binds ----
 * The PLT jumps to a trampoline, which calls a helper and jumps to the address that this returns.
 * The function there takes over the trampoline's frame, so the step must be ended by hand. */

static void enter_trampoline(const void *unused)
{
    Addr map = 0;
    program_read(register_now(REGISTER_SP), &map, sizeof map);
    steps_begin((Step){.kind = VGT_STEP_LAZY_BIND, .library = library_of_map(map)}, (VgtBytes){0});
}

/* Runs before each of the trampoline's later blocks. One follows the helper's return. */
static void await_jump(const void *unused)
{
    Addr target = register_now(REGISTER_RESULT);
    if (!steps_current_is(VGT_STEP_LAZY_BIND) || steps_current()->function || !libraries_at(target))
        return;
    steps_current()->function = bound = host_function_at(target);
    bound_was_watched = bound->watched;
    bound->watched = true;
}

void loader_watched_entry(Function *function)
{
    if (!steps_current_is(VGT_STEP_LAZY_BIND) || steps_current()->function != function)
        return;
    steps_end(steps_current());
    if (function == bound)
        bound->watched = bound_was_watched;
}

Hook loader_hook_at(Function *function, Addr address)
{
    if (function->forwards && function->kind != VGT_FUNCTION_PLT)
        return (Hook){address == function->address ? enter_trampoline : await_jump, NULL};
    if (loader_is_resolver(function, address))
        return (Hook){enter_resolver, (const void *)address};
    if (address != function->address || !function->name.size)
        return (Hook){0};
    for (size_t i = 0; i < sizeof loader_functions / sizeof *loader_functions; i++)
        if (function_is_named(function, loader_functions[i].name))
            return (Hook){enter_loader_function, &loader_functions[i]};
    return (Hook){0};
}

static bool is_loading(void)
{
    return threads_phase() == VGT_PHASE_LOADER || steps_current_is(VGT_STEP_MAPPING) ||
           steps_current_is(VGT_STEP_DLOPEN);
}

void loader_syscall_ends(UWord number, const UWord *arguments, long result)
{
    if ((number == __NR_open || number == __NR_openat) && result < 0 && steps_current())
        steps_current()->failed_opens++;
    if (number == __NR_mmap && result >= 0 && !arguments[MMAP_OFFSET_ARGUMENT] && is_loading())
        libraries_add_mapping((Addr)result);
}
