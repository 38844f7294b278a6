#include "model/parting.h"

#include <string.h>

/* NULL if the other run has no such process. */
static const Process *twin_process(const Process *process, const Model *other)
{
    const Image *first = process->images->pdata[0];
    return model_process_of(other, first->stream->name);
}

bool process_differs(const Process *process, const Run runs[2])
{
    const Process *twin = twin_process(process, runs[1].model);
    if (!twin)
        return true;
    g_autofree char *ours = process_digest(process, runs[0].digests);
    g_autofree char *theirs = process_digest(twin, runs[1].digests);
    return !g_str_equal(ours, theirs);
}

/* Its bytes without path ids and real time, which spares a comparison for each kind. */
static GBytes *encode_fields(VgtRecord record)
{
    record.event.path = 0;
    if (record.kind == VGT_RECORD_WAIT)
        record.wait.waker = 0;
    if (record.kind == VGT_RECORD_SYSCALL_END)
        record.syscall_end.wall_nanoseconds = 0;
    uint8_t *bytes = g_malloc(vgt_record_bound(&record));
    return g_bytes_new_take(bytes, vgt_record_encode(&(VgtCodec){0}, &record, bytes) - bytes);
}

static bool events_differ(const Event *one, const Event *other, PartingKind *kind)
{
    const VgtRecord *ours = &one->record, *theirs = &other->record;
    *kind = PARTING_WORK;
    if (ours->event.elapsed.of[VGT_INSTRUCTIONS] != theirs->event.elapsed.of[VGT_INSTRUCTIONS])
        return true;
    *kind = PARTING_EVENT;
    if (ours->kind != theirs->kind ||
        !image_paths_match(one->image, ours->event.path, other->image, theirs->event.path))
        return true;
    if (ours->kind == VGT_RECORD_WAIT &&
        !image_paths_match(one->image, ours->wait.waker, other->image, theirs->wait.waker))
        return true;
    if (memcmp(&ours->event.elapsed, &theirs->event.elapsed, sizeof(VgtCosts)) != 0)
        *kind = PARTING_MEMORY;
    else if (ours->kind == VGT_RECORD_SYSCALL_END)
        *kind = PARTING_RESULT;
    g_autoptr(GBytes) our_fields = encode_fields(*ours);
    g_autoptr(GBytes) their_fields = encode_fields(*theirs);
    return !g_bytes_equal(our_fields, their_fields);
}

/* Returns the first differing child that was forked while the events agreed, if any. */
static const Process *compare_events(const Run runs[2], Parting *parting)
{
    g_autoptr(Timeline) ours = timeline_of_process(runs[0].model, parting->processes[0]);
    g_autoptr(Timeline) theirs = timeline_of_process(runs[1].model, parting->processes[1]);
    g_autoptr(GHashTable) call_of_thread = g_hash_table_new(NULL, NULL); /* its position */
    for (const Event *one, *other; (one = timeline_next(ours)) && (other = timeline_next(theirs));
         parting->position++) {
        if (events_differ(one, other, &parting->kind)) {
            parting->call_position =
                GPOINTER_TO_SIZE(g_hash_table_lookup(call_of_thread, one->thread));
            return NULL;
        }
        if (one->record.kind == VGT_RECORD_SYSCALL)
            g_hash_table_insert(call_of_thread, (gpointer)one->thread,
                                GSIZE_TO_POINTER(parting->position));
        if (one->record.kind != VGT_RECORD_FORK)
            continue;
        const Process *child = model_process_of(runs[0].model, one->record.fork.child_stream);
        if (process_differs(child, runs))
            return child;
    }
    parting->kind = PARTING_OTHER;
    return NULL;
}

static bool paths_differ(const Image *const images[2], const uint64_t paths[2])
{
    if (!image_paths_match(images[0], paths[0], images[1], paths[1]))
        return true;
    VgtCosts ours, theirs;
    return image_path_costs(images[0], paths[0], &ours) !=
               image_path_costs(images[1], paths[1], &theirs) ||
           memcmp(&ours, &theirs, sizeof ours) != 0;
}

/* In order of id, which is the order in which the paths were first entered. */
static bool compare_profiles(Parting *parting)
{
    const TraceStream *streams[] = {parting->images[0]->stream, parting->images[1]->stream};
    g_autofree uint32_t *ours = id_map_sorted(&streams[0]->paths.ids);
    g_autofree uint32_t *theirs = id_map_sorted(&streams[1]->paths.ids);
    for (size_t i = 0; ours[i] || theirs[i]; i++) {
        parting->paths[0] = STREAM_PATH(streams[0], ours[i])->id;
        parting->paths[1] = STREAM_PATH(streams[1], theirs[i])->id;
        if (paths_differ(parting->images, parting->paths))
            return true;
    }
    return false;
}

static const Process *first_differing_process(const Run runs[2])
{
    const GPtrArray *processes = runs[0].model->processes;
    for (guint i = 0; i < processes->len; i++)
        if (process_differs(processes->pdata[i], runs) &&
            twin_process(processes->pdata[i], runs[1].model))
            return processes->pdata[i];
    return processes->pdata[0];
}

Parting parting_find(const Run runs[2])
{
    Parting parting;
    const Process *process = first_differing_process(runs);
    do {
        parting = (Parting){.processes = {process, twin_process(process, runs[1].model)}};
        process = compare_events(runs, &parting);
    } while (process);

    const GPtrArray *ours = parting.processes[0]->images, *theirs = parting.processes[1]->images;
    for (guint i = 0; parting.kind == PARTING_OTHER && i < MIN(ours->len, theirs->len); i++) {
        parting.images[0] = ours->pdata[i];
        parting.images[1] = theirs->pdata[i];
        if (compare_profiles(&parting))
            parting.kind = PARTING_PATH;
    }
    return parting;
}
