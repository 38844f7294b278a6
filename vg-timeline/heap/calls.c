#include "heap/calls.h"

#include "core/runs.h"
#include "tool/amd64.h"

enum {
    MAX_FRAMES_IN_FREE = 16
};

static const Object *glibc_loader;

OpenCalls *calls_open(void)
{
    /* A stack's address is used again once it is freed, by which time its calls have ended. */
    static Table by_stack;
    static const Stack *last_stack;
    static OpenCalls *last;
    const Stack *stack = threads_active()->stacks.current;
    if (UNLIKELY(stack != last_stack)) {
        last_stack = stack;
        last = table_find(&by_stack, (uintptr_t)stack);
        if (!last)
            table_add(&by_stack, (uintptr_t)stack, last = host_alloc(sizeof *last));
    }
    return last;
}

void calls_object_found(const Object *object, const ElfFile *elf)
{
    if (object->kind == VGT_OBJECT_LOADER && elf && elf_symbol_address(elf, "_rtld_global"))
        glibc_loader = object;
}

static const VgtEntryPoint *entry_point_of(const Function *function)
{
    const VgtEntryPoint *point = vgt_entry_point(function->name);
    VgtBytes aliases = function->aliases;
    for (size_t start = 0, end = 0; !point && end < aliases.size; end++)
        if (!aliases.data[end]) {
            point = vgt_entry_point((VgtBytes){aliases.data + start, end - start});
            start = end + 1;
        }
    return point;
}

bool calls_serve_allocator(void)
{
    if (calls_open()->allocator.entry)
        return true;
    /* Calls of free are not kept, but a thread's first can set up its arena. */
    const Path *path = spending.current;
    for (int depth = 0; path->parent && depth < MAX_FRAMES_IN_FREE; depth++) {
        const VgtEntryPoint *point = entry_point_of(code_call_by_id(path->call)->callee);
        if (point && point->action == VGT_FREES)
            return true;
        path = paths_parent(path);
    }
    return false;
}

const Entry *calls_entry_at(Function *function, Addr address, bool takes_lock)
{
    if (address != function->address || function->object == glibc_loader)
        return NULL;
    const VgtEntryPoint *point = entry_point_of(function);
    if (!point || vgt_takes_lock(point) != takes_lock)
        return NULL;
    Entry *entry = host_alloc_for_good(sizeof *entry);
    *entry = (Entry){*point, function};
    return entry;
}

uint64_t calls_argument(unsigned position)
{
    static const int registers[] = {REGISTER_ARGUMENT0, REGISTER_ARGUMENT1, REGISTER_ARGUMENT2,
                                    REGISTER_ARGUMENT3};
    return register_now(registers[position - 1]);
}

uint64_t calls_result(void)
{
    return register_now(REGISTER_RESULT);
}

void calls_spend(Path *path, Function *function, Addr address, VgtMetric metric, uint64_t amount)
{
    paths_spend(path, metric, amount);
    runs_spend_at(function, address, metric, amount);
}

void calls_count_allocation(Path *path, Function *function, Addr address, uint64_t bytes)
{
    calls_spend(path, function, address, VGT_ALLOCS, 1);
    calls_spend(path, function, address, VGT_ALLOC_BYTES, bytes);
}
