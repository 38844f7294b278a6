/* Most of the time goes into a unit's first address, for which libdw reads all its lines. So each
 * worker goes through all addresses, and does those of the units that it is first to reach. */
#include "debug/batch.h"

#include "base/job.h"

enum {
    MAX_WORKERS = 8,
    MIN_ADDRESSES_PER_WORKER = 4096
};

typedef struct Worker Worker;

typedef struct {
    const DebugPlace *place;
    Worker *worker;
} Answer;

typedef struct {
    const uint64_t *addresses;
    Answer *answers;
    guint count;
    GMutex lock;
    GHashTable *worker_of_unit;
} Batch;

struct Worker {
    Batch *batch;
    DebugLines *lines;
    Job job;
    DebugPlaces *found;
    /* What each of those has become in the result, by id. */
    const DebugSource **sources;
    const DebugFunction **functions;
    const DebugPlace **places;
};

static bool claim(Worker *worker, uint64_t unit)
{
    Batch *batch = worker->batch;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&batch->lock);
    Worker *owner = g_hash_table_lookup(batch->worker_of_unit, GSIZE_TO_POINTER(unit));
    if (!owner)
        g_hash_table_insert(batch->worker_of_unit, GSIZE_TO_POINTER(unit), worker);
    return !owner || owner == worker;
}

static void work(void *data)
{
    Worker *worker = data;
    const Batch *batch = worker->batch;
    uint64_t current = 0;
    bool is_ours = false;
    for (guint i = 0; i < batch->count; i++) {
        uint64_t unit = debug_lines_unit_at(worker->lines, batch->addresses[i]);
        if (unit != current)
            is_ours = claim(worker, current = unit);
        if (is_ours)
            batch->answers[i] =
                (Answer){debug_lines_at(worker->lines, batch->addresses[i]), worker};
    }
    worker->found = debug_lines_finish(worker->lines);
    worker->sources = g_new0(const DebugSource *, worker->found->sources.list->len + 1);
    worker->functions = g_new0(const DebugFunction *, worker->found->functions.list->len + 1);
    worker->places = g_new0(const DebugPlace *, worker->found->places.list->len + 1);
}

static const DebugSource *adopt_source(DebugPlaces *all, Worker *worker, const DebugSource *source)
{
    if (source && !worker->sources[source->id])
        worker->sources[source->id] = debug_places_source(all, source->path);
    return worker->sources[source ? source->id : 0];
}

static const DebugFunction *adopt_function(DebugPlaces *all, Worker *worker,
                                           const DebugFunction *function)
{
    if (function && !worker->functions[function->id]) {
        DebugFunction wanted = *function;
        wanted.source = adopt_source(all, worker, function->source);
        worker->functions[function->id] = debug_places_function(all, wanted);
    }
    return worker->functions[function ? function->id : 0];
}

static const DebugPlace *adopt_place(DebugPlaces *all, Worker *worker, const DebugPlace *place)
{
    if (place && !worker->places[place->id]) {
        DebugPlace wanted = *place;
        wanted.inlined_at = adopt_place(all, worker, place->inlined_at);
        wanted.function = adopt_function(all, worker, place->function);
        wanted.source = adopt_source(all, worker, place->source);
        worker->places[place->id] = debug_places_place(all, wanted);
    }
    return place ? worker->places[place->id] : NULL;
}

static void clear_worker(Worker *worker)
{
    debug_places_free(worker->found);
    g_free(worker->sources);
    g_free(worker->functions);
    g_free(worker->places);
}

DebugPlaces *debug_batch_locate(DebugFile *file, const uint64_t *addresses, guint count, guint *ids)
{
    g_autofree Answer *answers = g_new0(Answer, count);
    g_autoptr(GHashTable) worker_of_unit = g_hash_table_new(NULL, NULL);
    Batch batch = {.addresses = addresses,
                   .answers = answers,
                   .count = count,
                   .worker_of_unit = worker_of_unit};
    g_mutex_init(&batch.lock);
    Worker workers[MAX_WORKERS];
    guint worker_count =
        CLAMP(count / MIN_ADDRESSES_PER_WORKER, 1, MIN(g_get_num_processors(), MAX_WORKERS));
    for (guint i = 0; i < worker_count; i++) {
        workers[i] = (Worker){.batch = &batch, .lines = debug_lines_new(file)};
        if (!workers[i].lines)
            worker_count = i;
    }
    for (guint i = worker_count; i-- > 0;)
        job_start_if(i > 0, &workers[i].job, work, &workers[i]);
    for (guint i = 0; i < worker_count; i++)
        job_finish(&workers[i].job);
    g_mutex_clear(&batch.lock);

    DebugPlaces *all = debug_places_new();
    for (guint i = 0; i < count; i++) {
        const DebugPlace *place = adopt_place(all, answers[i].worker, answers[i].place);
        ids[i] = place ? place->id : 0;
    }
    for (guint i = 0; i < worker_count; i++)
        clear_worker(&workers[i]);
    return all;
}
