/* Observes the program's allocator, and never replaces it.
 *
 * Of entry points that call each other, the outermost allocates, when it returns. A block is freed
 * when the first of them is entered, before the allocator can give its address to another thread.
 * Those further in then find no such block, so freeing needs no watch on the return. */
#include "heap/heap.h"

#include "heap/calls.h"
#include "heap/mappings.h"
#include "heap/nesting.h"
#include "heap/requests.h"
#include "heap/visibility.h"
#include "tool/system.h"

static bool has_listener;

void heap_listen(const HeapListener *listener)
{
    has_listener = true;
    nesting_set_listener(listener);
}

bool heap_in_allocator(void)
{
    const OpenCalls *open = calls_open();
    return open->allocator.entry || open->frees;
}

/* The new block, or 0 if the call failed. */
static Addr block_returned(AllocatorCall *call)
{
    Addr result = calls_result(), stored = 0;
    switch (call->entry->point.action) {
    case VGT_ALLOCATES_INTO:
        return !(int)result && program_read(call->subject, &stored, sizeof stored) ? stored : 0;
    case VGT_COPIES_STRING:
        call->bytes = program_string(result, INT32_MAX).size + 1;
        return result;
    case VGT_RESIZES_IN_PLACE:
        return result >= call->bytes ? call->subject : 0;
    default:
        return result;
    }
}

static void succeed(const AllocatorCall *call, Addr address)
{
    Account *account = ledger_account(call->path, VGT_MEMORY_ALLOCATED);
    Block *block = call->resized;
    if (block)
        block_resize(block, account, address, call->bytes);
    else
        block = block_create(account, address, call->bytes);
    nesting_add(&allocator_family, block, call->path);
    Function *function = call->entry->function;
    calls_count_allocation(call->path, function, function->address, call->bytes);
}

/* realloc(block, 0) frees the block in most allocators, and then returns NULL. */
static void fail_to_resize(const AllocatorCall *call, bool returned)
{
    if (returned && (!call->bytes || call->entry->point.action == VGT_RESIZES_OR_FREES))
        block_destroy(call->resized);
    else
        nesting_add(&allocator_family, call->resized,
                    ledger_account_by_id(call->resized->account)->path ?: call->path);
}

static void allocation_ends(void *data, bool returned)
{
    AllocatorCall *call = data;
    Addr address = returned ? block_returned(call) : 0;
    if (address || call->resized) {
        call->path = calls_path_now(call->path, call->root);
        ledger_begin(VGT_LEDGER_HEAP, threads_phase());
        if (address)
            succeed(call, address);
        else
            fail_to_resize(call, returned);
        ledger_end(VGT_LEDGER_HEAP);
    }
    call->entry = NULL;
}

static uint64_t bytes_asked_for(const VgtEntryPoint *point)
{
    uint64_t bytes = point->bytes ? calls_argument(point->bytes) : 0;
    bool overflows =
        point->count && __builtin_mul_overflow(bytes, calls_argument(point->count), &bytes);
    return overflows ? UINT64_MAX : bytes;
}

static void allocation_begins(const void *data)
{
    const Entry *entry = data;
    AllocatorCall *call = &calls_open()->allocator;
    if (call->entry)
        return;
    *call = (AllocatorCall){.entry = entry,
                            .path = spending.current,
                            .root = threads_active()->stacks.root,
                            .bytes = bytes_asked_for(&entry->point)};
    if (entry->point.subject)
        call->subject = calls_argument(entry->point.subject);
    if (call->subject && entry->point.action != VGT_ALLOCATES_INTO) {
        ledger_begin(VGT_LEDGER_HEAP, threads_phase());
        call->resized = nesting_take(&allocator_family, call->subject);
    }
    stacks_watch_return(allocation_ends, call);
}

static void free_ends(void *data, bool returned)
{
    --*(unsigned *)data;
}

static void free_begins(const void *data)
{
    const Entry *entry = data;
    if (UNLIKELY(has_listener)) {
        unsigned *frees = &calls_open()->frees;
        ++*frees;
        stacks_watch_return(free_ends, frees);
    }
    ledger_begin(VGT_LEDGER_HEAP, threads_phase());
    Block *block = nesting_take(&allocator_family, calls_argument(entry->point.subject));
    if (block) {
        block_destroy(block);
        ledger_end(VGT_LEDGER_HEAP);
    }
}

static Hook hook_at(Function *function, Addr address)
{
    visibility_code_found(function, address);
    const Entry *entry = calls_entry_at(function, address, false);
    if (!entry)
        return (Hook){0};
    visibility_allocator_found();
    return (Hook){entry->point.action == VGT_FREES ? free_begins : allocation_begins, entry};
}

static void object_found(Object *object, const ElfFile *elf)
{
    calls_object_found(object, elf);
    visibility_object_found(object, elf);
}

static void stream_begins(bool forked)
{
    if (forked)
        ledger_inherit(threads_phase());
}

static void thread_ends(Thread *thread)
{
    const ThreadStacks *stacks = &thread->stacks;
    if (stacks->deepest)
        writer_put(&(VgtRecord){
            .kind = VGT_RECORD_STACK_DEPTH,
            .stack_depth = {paths_define(stacks->deepest), stacks->first_sp - stacks->lowest_sp}});
}

const Observer heap_observer = {.stream_begins = stream_begins,
                                .stream_ends = ledger_finish,
                                .time_passes = ledger_tick,
                                .object_found = object_found,
                                .hook_at = hook_at,
                                .thread_ends = thread_ends,
                                .syscall_ends = mappings_after_syscall,
                                .request = requests_handle};
