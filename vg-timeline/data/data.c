#include "data/data.h"

#include "data/findings.h"
#include "data/lines.h"
#include "data/places.h"
#include "data/scopes.h"
#include "data/tallies.h"
#include "heap/heap.h"
#include "tool/amd64.h"
#include "tool/observers.h"
#include "tool/options.h"

typedef struct Watched {
    struct Watched *next;
    const Thread *thread;
    Strand *strand;
    IdealCache d1; /* made at its first access */
    Extent *stack;
    uint64_t next_scope; /* of the thread that it is about to create, or 0 */
} Watched;

typedef struct {
    Strand *strand;
} Ended;

static Watched *living, *running;
static uint32_t thread_count;
/* Threads that are alive or have not been joined. While there is one, nothing can be shared. */
static uint32_t unordered_threads;
static Table ended_by_handle, accessors_by_address;
static IdealCache ll;

/* ---- Accesses ---- */

static Watched **link_to(const Thread *thread)
{
    Watched **link = &living;
    while ((*link)->thread != thread)
        link = &(*link)->next;
    return link;
}

static OUT_OF_LINE void switch_thread(void)
{
    running = *link_to(threads_active());
    if (running->d1.entries)
        return;
    ideal_cache_init(&running->d1, options.d1);
    running->stack = places_add_stack(running->thread->number == 1);
}

static OUT_OF_LINE void count_miss(Tally *tally, uint64_t address, MissKind in_d1)
{
    MissKind in_ll = ideal_cache_access(&ll, address, tally->accessor->bytes);
    tally->d1_misses[in_d1]++;
    if (caches_levels_missed > 1) {
        tally->ll_misses[in_ll]++;
        tallies_count_fetch(tally->object, address, running->thread->number);
    }
    caches_levels_missed = 0;
}

/* By the active thread. */
static void join(Strand *ended)
{
    if (ended->joined_in)
        return;
    order_join((*link_to(threads_active()))->strand, ended);
    if (--unordered_threads == 1)
        lines_settle_all();
}

void data_note_access(uint64_t address, Accessor *accessor)
{
    if (UNLIKELY(!running || running->thread != threads_active()))
        switch_thread();
    const DataPlace *place = places_find(accessor, address);
    Tally *tally = tallies_count(accessor, place, address);
    MissKind in_d1 = ideal_cache_access(&running->d1, address, accessor->bytes);
    if (caches_levels_missed)
        count_miss(tally, address, in_d1);
    if (unordered_threads > 1 && place->object->kind != VGT_DATA_ALLOCATOR)
        lines_use(accessor, place, address, running->strand->current);
    if (UNLIKELY(running->strand->open_scopes))
        scopes_note_access(running->strand, accessor, address, join);
}

/* Code that is translated again gets the accessors that it had. */
Accessor *data_accessor(Accessor model)
{
    static uint32_t last_id;
    Accessor *first = table_find(&accessors_by_address, model.address), *accessor;
    for (accessor = first; accessor; accessor = accessor->next_at_address)
        if (accessor->function == model.function && accessor->bytes == model.bytes &&
            (accessor->kind == VGT_ACCESS_WRITE) == (model.kind == VGT_ACCESS_WRITE))
            return accessor;
    accessor = host_alloc_for_good(sizeof *accessor);
    *accessor = model;
    accessor->id = ++last_id;
    if (first) {
        accessor->next_at_address = first->next_at_address;
        first->next_at_address = accessor;
    } else {
        table_add(&accessors_by_address, model.address, accessor);
    }
    return accessor;
}

/* ---- Memory ---- */

static void remove_extent(Extent *extent)
{
    if (!extent)
        return;
    if (unordered_threads > 1)
        lines_end_place(&extent->place);
    places_remove(extent);
}

static void block_died(uint64_t address, uint64_t bytes)
{
    remove_extent(places_block_at(address, bytes));
}

static void remap(Addr address, SizeT bytes, Path *path)
{
    if (!options.data || !threads_active())
        return;
    lines_settle_range(address, bytes);
    tallies_forget_homes(address, bytes);
    places_remap(address, bytes, path);
}

static void memory_mapped(Addr address, SizeT bytes)
{
    remap(address, bytes, spending.current);
}

static void memory_unmapped(Addr address, SizeT bytes)
{
    remap(address, bytes, NULL);
}

static void object_found(Object *object, const ElfFile *elf)
{
    if (options.data && elf)
        places_add_file(object, elf);
}

/* ---- Threads ---- */

static void forget_thread(Watched **link)
{
    Watched *watched = *link;
    *link = watched->next;
    running = NULL;
    remove_extent(watched->stack);
    ideal_cache_clear(&watched->d1);
    host_free(watched, sizeof *watched);
}

static void free_ended(void *ended)
{
    host_free(ended, sizeof(Ended));
}

/* A forked child keeps its parent's objects, but none of what was done to them. */
static void start_afresh(void)
{
    while (living)
        forget_thread(&living);
    table_clear(&ended_by_handle, free_ended);
    scopes_drop();
    lines_settle_all();
    findings_drop();
    tallies_drop();
    ideal_cache_clear(&ll);
    ideal_cache_init(&ll, options.ll);
    thread_count = unordered_threads = 0;
}

static void thread_begins(const Thread *parent, const Thread *thread)
{
    if (!options.data)
        return;
    if (!parent)
        start_afresh();
    Watched *creator = parent ? *link_to(parent) : NULL, *watched = host_alloc(sizeof *watched);
    *watched = (Watched){.next = living, .thread = thread};
    watched->strand = order_create(creator ? creator->strand : NULL, thread->number);
    if (creator && creator->next_scope) {
        scopes_add(creator->next_scope, creator->strand, watched->strand);
        creator->next_scope = 0;
    }
    living = watched;
    thread_count++;
    unordered_threads++;
}

static void thread_ends(Thread *thread)
{
    if (options.data)
        forget_thread(link_to(thread));
}

/* In glibc and musl, a pthread_t is the thread's own thread pointer. */
static void syscall_begins(UWord number, const UWord *arguments)
{
    if (!options.data || number != __NR_exit)
        return;
    uint64_t handle = register_now(REGISTER_THREAD_POINTER);
    Ended *ended = table_find(&ended_by_handle, handle);
    if (!ended)
        table_add(&ended_by_handle, handle, ended = host_alloc(sizeof *ended));
    ended->strand = (*link_to(threads_active()))->strand;
}

/* An attempt that fails finds no such thread among those that have ended. */
static void join_ends(void *handle, bool returned)
{
    Ended *ended = table_find(&ended_by_handle, (uintptr_t)handle);
    if (returned && ended)
        join(ended->strand);
}

static void join_begins(const void *unused)
{
    stacks_watch_return(join_ends, (void *)register_now(REGISTER_ARGUMENT0));
}

static void scoped_thread_is_counted(const void *unused)
{
    (*link_to(threads_active()))->next_scope = register_now(REGISTER_ARGUMENT0);
}

static Hook hook_at(Function *function, Addr address)
{
    static const char *const joiners[] = {"pthread_join", "pthread_tryjoin_np",
                                          "pthread_timedjoin_np", "pthread_clockjoin_np",
                                          "thrd_join"};
    if (!options.data || address != function->address)
        return (Hook){0};
    for (size_t i = 0; i < sizeof joiners / sizeof *joiners; i++)
        if (function_is_named(function, joiners[i]))
            return (Hook){join_begins, NULL};
    return (Hook){scopes_counts_thread(function) ? scoped_thread_is_counted : NULL, NULL};
}

static void stream_begins(bool forked)
{
    static const HeapListener listener = {places_add_block, block_died};
    if (options.data && !forked)
        heap_listen(&listener);
}

static void stream_ends(void)
{
    if (!options.data)
        return;
    lines_settle_all();
    tallies_write();
    findings_write();
    writer_put(&(VgtRecord){.kind = VGT_RECORD_DATA_END, .data_end.threads = thread_count});
}

const Observer data_observer = {.stream_begins = stream_begins,
                                .stream_ends = stream_ends,
                                .object_found = object_found,
                                .hook_at = hook_at,
                                .thread_begins = thread_begins,
                                .thread_ends = thread_ends,
                                .syscall_begins = syscall_begins,
                                .memory_mapped = memory_mapped,
                                .memory_unmapped = memory_unmapped};
