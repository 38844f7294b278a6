#include "data/tallies.h"

#include "data/range_map.h"

typedef struct Fetches {
    struct Fetches *next; /* of the same object and thread */
    DataObject *object;
    uint32_t thread, home;
    uint64_t count;
} Fetches;

static Pool tallies, fetches;
static Table tallies_by_key, fetches_by_key;
static RangeMap homes;

Tally *tallies_find(Accessor *accessor, DataObject *object)
{
    uint64_t key = pair_key(accessor->id, object->id);
    Tally *tally = table_find(&tallies_by_key, key);
    if (!tally) {
        tally = pool_add(&tallies, sizeof *tally);
        *tally = (Tally){.object = object, .accessor = accessor};
        table_add(&tallies_by_key, key, tally);
    }
    return tally;
}

static Fetches *add_fetches(Fetches model)
{
    Fetches *added = pool_add(&fetches, sizeof *added);
    *added = model;
    return added;
}

void tallies_count_fetch(DataObject *object, uint64_t address, uint32_t thread)
{
    uint32_t home = range_map_at(&homes, address);
    if (!home)
        range_map_set(&homes, address - address % PAGE_BYTES, PAGE_BYTES, home = thread);
    uint64_t key = pair_key(object->id, thread);
    Fetches *found = table_find(&fetches_by_key, key);
    if (!found)
        table_add(&fetches_by_key, key,
                  found = add_fetches((Fetches){NULL, object, thread, home, 0}));
    for (; found->home != home; found = found->next)
        if (!found->next)
            found->next = add_fetches((Fetches){NULL, object, thread, home, 0});
    found->count++;
}

void tallies_forget_homes(uint64_t address, uint64_t bytes)
{
    /* The break moves by less than a page, and what lies below it stays. */
    uint64_t kept = -address % PAGE_BYTES;
    if (bytes > kept)
        range_map_set(&homes, address + kept, (bytes - kept + PAGE_BYTES - 1) & -PAGE_BYTES, 0);
}

static void write_tally(const Tally *tally)
{
    const Accessor *accessor = tally->accessor;
    writer_put(&(VgtRecord){
        .kind = VGT_RECORD_DATA_ACCESS,
        .data_access = {.object = data_object_define(tally->object),
                        .function = code_define_function(accessor->function),
                        .start = function_start_of(accessor->function, accessor->address),
                        .kind = accessor->kind,
                        .bytes = accessor->bytes,
                        .count = tally->count,
                        .lowest = tally->lowest,
                        .span = tally->highest - tally->lowest,
                        .period = tally->period,
                        .stride = (int64_t)tally->stride,
                        .stride_count = tally->stride_count,
                        .d1_cold = tally->d1_misses[MISS_COLD],
                        .d1_capacity = tally->d1_misses[MISS_CAPACITY],
                        .d1_conflict = tally->d1_misses[MISS_CONFLICT],
                        .ll_cold = tally->ll_misses[MISS_COLD],
                        .ll_capacity = tally->ll_misses[MISS_CAPACITY],
                        .ll_conflict = tally->ll_misses[MISS_CONFLICT]}});
}

void tallies_write(void)
{
    for (uint32_t id = 1; id <= tallies.last_id; id++) {
        const Tally *tally = pool_at(&tallies, id, sizeof *tally);
        if (tally->count)
            write_tally(tally);
    }
    for (uint32_t id = 1; id <= fetches.last_id; id++) {
        const Fetches *some = pool_at(&fetches, id, sizeof *some);
        if (some->count)
            writer_put(&(VgtRecord){.kind = VGT_RECORD_DATA_HOME,
                                    .data_home = {data_object_define(some->object), some->thread,
                                                  some->home, some->count}});
    }
}

void tallies_drop(void)
{
    for (uint32_t id = 1; id <= tallies.last_id; id++) {
        Tally *tally = pool_at(&tallies, id, sizeof *tally);
        *tally = (Tally){.object = tally->object, .accessor = tally->accessor};
    }
    for (uint32_t id = 1; id <= fetches.last_id; id++)
        ((Fetches *)pool_at(&fetches, id, sizeof(Fetches)))->count = 0;
    range_map_clear(&homes);
}
