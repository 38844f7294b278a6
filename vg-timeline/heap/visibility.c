#include "heap/visibility.h"

#include "format/entry_points.h"
#include "tool/objects.h"
#include "tool/timeline.h"

static Addr program_code;
static bool is_stripped, is_go, hides_locks;
static bool has_allocator, has_locks;
static bool maps_memory, was_searched, hides_allocator;

static void decide(void)
{
    bool allocator_seen =
        !is_go && !hides_allocator && (has_allocator || !(is_stripped || maps_memory));
    timeline_set_seen(VGT_ALLOCS, allocator_seen);
    timeline_set_seen(VGT_ALLOC_BYTES, allocator_seen);
    bool locks_seen = !is_go && !hides_locks && (has_locks || !is_stripped);
    timeline_set_seen(VGT_LOCKS, locks_seen);
    timeline_set_seen(VGT_CONTENDED_LOCKS, locks_seen);
}

/* Few other programs import the first, so that few are searched for the second. */
static bool is_stripped_rust(const ElfFile *elf)
{
    return elf_is_stripped(elf) && !elf_mentions_symbol(elf, "main") &&
           elf_mentions_symbol(elf, "_Unwind_Backtrace") &&
           vgt_bytes_hold(elf_constants(elf), "RUST_BACKTRACE");
}

void visibility_object_found(const Object *object, const ElfFile *elf)
{
    if (object->kind == VGT_OBJECT_PROGRAM) {
        is_stripped = !elf || elf_is_stripped(elf);
        is_go = elf && elf_mentions_symbol(elf, "runtime.mallocgc");
        hides_locks = elf && is_stripped_rust(elf);
    }
    has_allocator = has_allocator || (elf && elf_symbol_address(elf, "malloc"));
    has_locks = has_locks || (elf && elf_symbol_address(elf, "pthread_mutex_lock"));
    decide();
}

void visibility_code_found(const Function *function, uint64_t address)
{
    if (function->object->kind == VGT_OBJECT_PROGRAM)
        program_code = address;
}

void visibility_allocator_found(void)
{
    has_allocator = true;
    decide();
}

void visibility_lock_found(void)
{
    has_locks = true;
    decide();
}

/* Each of these allocators has a message of its own among its constants. */
static bool holds_allocator(VgtBytes constants)
{
    static const char *const messages[] = {"<jemalloc>: ", "mimalloc: ", "tcmalloc: large alloc",
                                           "mallocgc called"};
    for (size_t i = 0; i < sizeof messages / sizeof *messages; i++)
        if (vgt_bytes_hold(constants, messages[i]))
            return true;
    return false;
}

void visibility_memory_mapped(bool as_allocators_do)
{
    maps_memory = true;
    if (as_allocators_do && is_stripped && program_code && !was_searched) {
        was_searched = true;
        const ElfFile *program = objects_elf_at(program_code);
        hides_allocator = program && !elf_symbol_address(program, "malloc") &&
                          holds_allocator(elf_constants(program));
    }
    decide();
}
