/* Phases change at addresses that are known just before they first run, which is when Valgrind
 * translates them, so watching costs nothing elsewhere. Phases only ever advance.
 *
 *   constructors  the first function that an .init section or init array names, or the program's
 *                 entry point if a loader got there without running any
 *   main          the function that start-up code hands to the C library along with argc and argv;
 *                 in a program without a C library, the entry point
 *   exit          `exit` or `quick_exit`, or the return from main */
#include "tool/phases.h"

#include "core/stacks.h"
#include "tool/amd64.h"
#include "tool/objects.h"
#include "tool/observers.h"
#include "tool/system.h"
#include "tool/threads.h"

/* The C library is handed main within this many blocks of the entry point. */
enum {
    BLOCKS_TO_FIND_MAIN = 24
};

static InitialStack initial;
static bool has_loader, has_c_library, entry_reached;
static unsigned blocks_left_to_find_main;
static Addr main_address, main_return_address, exit_address;

VgtPhase phases_init(const InitialStack *stack, Addr first_instruction)
{
    initial = *stack;
    has_loader = first_instruction != stack->entry;
    const ElfFile *program = objects_elf_at(stack->entry);
    has_c_library = program ? elf_mentions_symbol(program, "__libc_start_main") ||
                                  (elf_is_stripped(program) &&
                                   elf_function_list(program, VGT_LIST_INIT).bytes) ||
                                  elf_mentions_symbol(program, "main")
                            : has_loader;
    /* The loader run as a command: the real program's entry point is not known. */
    if (!has_loader && program &&
        (elf_mentions_symbol(program, "_rtld_global") || elf_mentions_symbol(program, "_dlstart")))
        has_c_library = entry_reached = true;
    return has_loader || has_c_library ? VGT_PHASE_LOADER : VGT_PHASE_MAIN;
}

bool phases_has_c_library(void)
{
    return has_c_library || has_loader;
}

static bool array_lists(ElfRange array, uint64_t bias, Addr address)
{
    const Addr *entries = (const Addr *)(array.address + bias);
    if (!array.bytes || !program_can_read((Addr)entries, array.bytes))
        return false;
    for (size_t i = 0; i < array.bytes / sizeof *entries; i++)
        if (entries[i] == address)
            return true;
    return false;
}

static bool is_constructor(const Function *function, Addr address)
{
    const ElfFile *elf = objects_elf_at(address);
    if (!elf || function->object->kind == VGT_OBJECT_LOADER)
        return false;
    uint64_t bias = function->object->bias;
    ElfRange init = elf_function_list(elf, VGT_LIST_INIT);
    return (init.bytes && address == init.address + bias) ||
           array_lists(elf_function_list(elf, VGT_LIST_PREINIT_ARRAY), bias, address) ||
           array_lists(elf_function_list(elf, VGT_LIST_INIT_ARRAY), bias, address);
}

static bool starts_function(const Function *function, Addr address, const char *name)
{
    return address == function->address && bytes_equal_text(function->name, name);
}

/* The phase that begins at `address`; VGT_PHASE_LOADER if none does. */
static VgtPhase phase_starting_at(const Function *function, Addr address)
{
    if (address == exit_address || address == main_return_address ||
        starts_function(function, address, "exit") ||
        starts_function(function, address, "quick_exit"))
        return VGT_PHASE_EXIT;
    if (main_address ? address == main_address
                     : entry_reached && starts_function(function, address, "main"))
        return VGT_PHASE_MAIN;
    if (address == initial.entry && !has_c_library)
        return VGT_PHASE_MAIN;
    if (threads_phase() == VGT_PHASE_LOADER &&
        ((address == initial.entry && has_loader) || is_constructor(function, address)))
        return VGT_PHASE_CONSTRUCTORS;
    return VGT_PHASE_LOADER;
}

static bool hands_over_main(const Function *function, Addr address)
{
    return !main_address && starts_function(function, address, "__libc_start_main");
}

bool phases_watches(const Function *function, Addr address)
{
    if (blocks_left_to_find_main && function->object->kind != VGT_OBJECT_LOADER)
        return true;
    return (address == initial.entry && !entry_reached) || hands_over_main(function, address) ||
           phase_starting_at(function, address) > threads_phase();
}

static void enter_phase(VgtPhase phase, bool just_called)
{
    threads_enter_phase(phase, just_called);
    OBSERVERS_TELL(phase_begins, phase);
}

/* It has not run yet, so the trace does not have it under another name. */
static void found_main(Addr address)
{
    main_address = address;
    Function *function = host_function_at(address);
    if (function->kind != VGT_FUNCTION_UNNAMED || function->address != address)
        return;
    function->kind = VGT_FUNCTION_NAMED;
    function->name = bytes_of_text("main");
}

static void look_for_main(Addr address)
{
    ThreadId tid = VG_(get_running_tid)();
    Addr candidate = register_get(tid, REGISTER_ARGUMENT0);
    const ElfFile *program = objects_elf_at(initial.entry);
    if ((int)register_get(tid, REGISTER_ARGUMENT1) == initial.argument_count &&
        register_get(tid, REGISTER_ARGUMENT2) == initial.arguments &&
        VG_(am_is_valid_for_client)(candidate, 1, VKI_PROT_EXEC)) {
        found_main(candidate);
        blocks_left_to_find_main = 0;
        if (!has_loader && program && !elf_mentions_symbol(program, "exit"))
            exit_address = find_exit_near(address);
    } else if (!--blocks_left_to_find_main && !(program && elf_mentions_symbol(program, "main"))) {
        enter_phase(VGT_PHASE_MAIN, false);
    }
}

void phases_reach(const void *code)
{
    Addr address = (Addr)code;
    Function *function = host_function_at(address);
    if (blocks_left_to_find_main) {
        look_for_main(address);
    } else if (hands_over_main(function, address)) {
        found_main(register_now(REGISTER_ARGUMENT0));
    } else if (address == initial.entry && !entry_reached) {
        entry_reached = true;
        blocks_left_to_find_main = has_c_library ? BLOCKS_TO_FIND_MAIN : 0;
        if (has_loader)
            stacks_restart(address);
    }
    VgtPhase phase = phase_starting_at(function, address);
    if (phase <= threads_phase())
        return;
    if (phase == VGT_PHASE_MAIN) {
        blocks_left_to_find_main = 0;
        main_return_address = stacks_return_address();
    }
    enter_phase(phase, address != main_return_address);
}
