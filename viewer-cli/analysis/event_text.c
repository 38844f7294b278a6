#include "analysis/event_text.h"

#include <inttypes.h>

#include "analysis/common.h"
#include "analysis/syscall_text.h"
#include "model/printable.h"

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
