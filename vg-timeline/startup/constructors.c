#include "startup/constructors.h"

#include "startup/loader.h"
#include "startup/steps.h"
#include "tool/system.h"

/* A set of addresses. Those of unloaded libraries stay, and cost only a needless hook. */
static Table listed;
/* The library whose turn it last was. */
static Library *in_turn;

static bool is_array(VgtStepList list)
{
    return list != VGT_LIST_INIT && list != VGT_LIST_FINI;
}

static uint64_t length_of(const Library *library, VgtStepList list)
{
    ElfRange range = library->lists[list];
    if (!is_array(list))
        return range.bytes;
    return program_can_read(range.address, range.bytes) ? range.bytes / sizeof(Addr) : 0;
}

static Addr entry_of(const Library *library, VgtStepList list, uint64_t position)
{
    Addr address = library->lists[list].address;
    return is_array(list) ? ((const Addr *)address)[position] : address;
}

static void read_lists(Library *library)
{
    for (VgtStepList list = VGT_LIST_PREINIT_ARRAY; list <= VGT_LIST_FINI; list++)
        for (uint64_t position = length_of(library, list); position-- > 0;)
            if (!constructors_include(entry_of(library, list, position)))
                table_add(&listed, entry_of(library, list, position), library);
}

bool constructors_include(Addr address)
{
    return table_find(&listed, address);
}

/* The program can call a constructor like any other function, which is no step. */
static bool is_due(VgtStepList list)
{
    const Function *caller = current_call()->site->function;
    if (caller && caller->object->kind == VGT_OBJECT_LOADER)
        return true;
    bool is_the_time =
        list >= VGT_LIST_FINI_ARRAY
            ? threads_phase() == VGT_PHASE_EXIT || steps_current_is(VGT_STEP_DLCLOSE)
            : threads_phase() <= VGT_PHASE_CONSTRUCTORS || steps_current_is(VGT_STEP_DLOPEN);
    return is_the_time && (!is_array(list) || entered_through_pointer());
}

/* Begins a step if `address` is still to run in this list. Destructors run from its end. */
static bool take_from_list(Library *library, VgtStepList list, Addr address)
{
    uint64_t length = is_due(list) ? length_of(library, list) : 0;
    for (uint64_t turn = library->done[list]; turn < length; turn++) {
        uint64_t position = list == VGT_LIST_FINI_ARRAY ? length - 1 - turn : turn;
        if (entry_of(library, list, position) != address)
            continue;
        library->done[list] = turn + 1;
        in_turn = library;
        steps_begin(
            (Step){.kind = list >= VGT_LIST_FINI_ARRAY ? VGT_STEP_DESTRUCTOR : VGT_STEP_CONSTRUCTOR,
                   .list = list,
                   .position = position,
                   .library = library,
                   .function = host_function_at(address),
                   .entry = address},
            (VgtBytes){0});
        return true;
    }
    return false;
}

static bool take_from(Library *library, Addr address)
{
    for (VgtStepList list = VGT_LIST_PREINIT_ARRAY; library && list <= VGT_LIST_FINI; list++)
        if (take_from_list(library, list, address))
            return true;
    return false;
}

/* Where two libraries export constructors of one name, both list the first one's. */
static void enter(const void *data)
{
    Addr address = (Addr)data;
    const Step *current = steps_current();
    bool loops_to_its_start = current && current->call == current_call();
    if (loops_to_its_start || (!is_due(VGT_LIST_INIT) && !is_due(VGT_LIST_FINI)))
        return;
    if ((in_turn && in_turn->extent.bytes && take_from(in_turn, address)) ||
        take_from(libraries_at(address), address))
        return;
    for (Library *library = libraries_newest(); library && !take_from(library, address);)
        library = library->next;
}

Hook constructors_hook_at(const Function *function, Addr address)
{
    Library *library = libraries_at(address);
    if (library && !library->lists_are_known) {
        read_lists(library);
        /* Only these run before a file is relocated, which fills in its arrays. */
        bool relocates_itself =
            library->kind == VGT_OBJECT_PROGRAM && threads_phase() == VGT_PHASE_LOADER;
        library->lists_are_known = !relocates_itself && !steps_current_is(VGT_STEP_IFUNC) &&
                                   !loader_is_resolver(function, address);
    }
    return constructors_include(address) ? (Hook){enter, (const void *)address} : (Hook){0};
}
