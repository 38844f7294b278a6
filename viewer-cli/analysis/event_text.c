#include "analysis/event_text.h"

#include <inttypes.h>

#include "analysis/common.h"
#include "analysis/syscall_text.h"
#include "model/printable.h"
#include "output/numbers.h"

const char *event_name(const Event *event)
{
    const VgtRecord *record = &event->record;
    switch (record->kind) {
    case VGT_RECORD_SYSCALL:
    case VGT_RECORD_SYSCALL_END:
        return syscall_name(event->syscall->number);
    case VGT_RECORD_SIGNAL:
        return signal_name(record->signal.number);
    case VGT_RECORD_SIGNAL_END:
        return signal_name(record->signal_end.number);
    case VGT_RECORD_WAIT:
        return wait_reason_name(record->wait.reason);
    case VGT_RECORD_INPUT:
        return input_kinds[record->input.kind].name;
    case VGT_RECORD_REGION_BEGIN:
        return event->image
            ->regions[id_map_find(&event->image->stream->regions.ids, record->region_begin.region)]
            ->name;
    case VGT_RECORD_PHASE:
        return phase_name(event->phase);
    case VGT_RECORD_EXIT:
        return record->exit.signal ? signal_name(record->exit.signal) : NULL;
    default:
        return NULL;
    }
}

const char *syscall_outcome_name(const SyscallSpan *span)
{
    static const char *const names[] = {[VGT_SYSCALL_RETURNED] = "returned",
                                        [VGT_SYSCALL_INTERRUPTED] = "interrupted",
                                        [VGT_SYSCALL_NO_RETURN] = "no_return"};
    return span->has_end ? names[span->outcome] : "unfinished";
}

static void append_outcome(GString *out, const SyscallSpan *span)
{
    g_string_append(out, " = ");
    if (!span->has_end)
        g_string_append(out, "? (the trace stops first)");
    else if (span->outcome == VGT_SYSCALL_RETURNED)
        syscall_append_result(out, span->number, span->result);
    else
        g_string_append(out, span->outcome == VGT_SYSCALL_INTERRUPTED
                                 ? "? (interrupted, to be restarted)"
                                 : "?");
}

static void append_syscall(GString *out, const Event *event)
{
    syscall_append_call(out, &event->record);
    append_outcome(out, event->syscall);
    if (event->record.syscall.vdso)
        g_string_append(out, " [vDSO]");
    if (event->syscall->overlapped)
        g_string_append(out, " [waits]");
    if (event->syscall->wall_nanoseconds)
        g_string_append_printf(out, " <%s>", spell_duration(event->syscall->wall_nanoseconds).text);
}

void append_waker(GString *out, const Image *image, VgtWoken woken, uint64_t waker)
{
    static const char *const causes[VGT_WOKEN_COUNT] = {[VGT_WOKEN_BY_THREAD] = "a thread",
                                                        [VGT_WOKEN_BY_TIME] = "the clock",
                                                        [VGT_WOKEN_BY_SIGNAL] = "a signal",
                                                        [VGT_WOKEN_BY_OUTSIDE] = "the outside",
                                                        [VGT_WOKEN_NEVER] =
                                                            "the end of the process"};
    if (!waker || woken != VGT_WOKEN_BY_THREAD)
        g_string_append_printf(out, "%s%s", causes[woken], waker ? " from " : "");
    if (waker) {
        g_autofree char *site = image_call_site(image, waker);
        g_string_append_printf(out, "thread %u in %s", image_thread_at(image, waker)->number, site);
    }
}

static void append_wait(GString *out, const Event *event)
{
    const VgtRecord *record = &event->record;
    g_string_append_printf(out, "%s wait of %s, ended by ", event_name(event),
                           spell_duration(record->wait.nanoseconds).text);
    append_waker(out, event->image, record->wait.woken, record->wait.waker);
}

static void append_input(GString *out, const Event *event)
{
    const InputKind *kind = &input_kinds[event->record.input.kind];
    g_autofree char *site = image_call_site(event->image, event->record.input.path);
    g_string_append_printf(out, "input: %s, in %s", kind->meaning, site);
    if (kind->option)
        g_string_append_printf(out, "; %s pins it", kind->option);
}

static void append_bytes(GString *out, const char *before, VgtBytes bytes)
{
    g_autofree char *text = printable(bytes.data, bytes.size);
    g_string_append_printf(out, "%s%s", before, text);
}

static void append_exec(GString *out, const VgtRecord *record)
{
    append_bytes(out, "exec ", record->exec.program);
    if (record->exec.kind != VGT_EXEC_TRACED)
        g_string_append_printf(out, ", not traced because %s", untraced_reason(record->exec.kind));
}

static void append_exit(GString *out, const VgtRecord *record)
{
    if (record->exit.signal)
        g_string_append_printf(out, "killed by %s", signal_name(record->exit.signal));
    else
        g_string_append_printf(out, "exit with status %" PRIu64, record->exit.status);
}

static const Thread *started_thread(const Event *event)
{
    const IdMap *ids = &event->image->stream->threads.ids;
    return event->image->threads[id_map_find(ids, event->record.thread_start.thread)];
}

/* All but syscalls. */
static void append_happening(GString *out, const Model *model, const Event *event)
{
    const VgtRecord *record = &event->record;
    switch (record->kind) {
    case VGT_RECORD_SIGNAL:
        g_string_append_printf(out, "%s is delivered%s", event_name(event),
                               record->signal.alternate_stack ? " on the alternate stack" : "");
        break;
    case VGT_RECORD_SIGNAL_END:
        g_string_append_printf(out, "the handler of %s %s", event_name(event),
                               record->signal_end.returned ? "returns" : "is left by a jump");
        break;
    case VGT_RECORD_WAIT:
        append_wait(out, event);
        break;
    case VGT_RECORD_INPUT:
        append_input(out, event);
        break;
    case VGT_RECORD_THREAD_START:
        g_string_append_printf(out, "starts thread %u", started_thread(event)->number);
        break;
    case VGT_RECORD_THREAD_SWITCH:
        g_string_append_printf(out, "thread %u runs", event->thread->number);
        break;
    case VGT_RECORD_THREAD_NAME:
        append_bytes(out, "the thread is named ", record->thread_name.name);
        break;
    case VGT_RECORD_THREAD_END:
        g_string_append_printf(out, "thread %u ends", event->thread->number);
        break;
    case VGT_RECORD_PHASE:
        g_string_append_printf(out, "phase %s", event_name(event));
        break;
    case VGT_RECORD_MARK:
        append_bytes(out, "mark ", record->mark.name);
        break;
    case VGT_RECORD_REGION_BEGIN:
        g_string_append_printf(out, "region %s begins", event_name(event));
        break;
    case VGT_RECORD_REGION_END:
        g_string_append(out, "region ends");
        break;
    case VGT_RECORD_FORK:
        g_string_append_printf(out, "forks process %u",
                               model_process_of(model, record->fork.child_stream)->number);
        break;
    case VGT_RECORD_EXEC:
        append_exec(out, record);
        break;
    default:
        append_exit(out, record);
        break;
    }
}

void event_append_text(GString *out, const Model *model, const Event *event)
{
    if (event->record.kind == VGT_RECORD_SYSCALL) {
        append_syscall(out, event);
    } else if (event->record.kind == VGT_RECORD_SYSCALL_END) {
        g_string_append_printf(out, "... %s ends", event_name(event));
        append_outcome(out, event->syscall);
    } else {
        g_string_append(out, "--- ");
        append_happening(out, model, event);
    }
}
