#include "analysis/events.h"

#include <string.h>

#include "analysis/event_text.h"
#include "analysis/syscall_text.h"
#include "model/printable.h"
#include "output/numbers.h"
#include "trace/cursor.h"

typedef struct {
    const Model *model;
    EventQuery query;
    Timeline *timeline;
    GString *text;
    /* Events come in bursts from one place, so the latest stack is kept. */
    const Image *image;
    uint64_t path;
    GPtrArray *stack, *lines;
} Lister;

typedef struct {
    uint64_t events, syscalls, failed, waits, latest_time;
} Census;

static uint64_t kinds_named(const char *name)
{
    uint64_t kinds = 0;
    size_t length = strlen(name);
    for (VgtRecordKind kind = 0; kind < VGT_RECORD_KIND_COUNT; kind++) {
        const char *known = record_kind_name(kind);
        if (vgt_record_section(kind) == VGT_SECTION_TIMELINE && g_str_has_prefix(known, name) &&
            (known[length] == '\0' || known[length] == '_'))
            kinds |= UINT64_C(1) << kind;
    }
    return kinds;
}

bool event_kinds_parse(const char *const *names, uint64_t *kinds, GError **error)
{
    for (*kinds = 0; *names && kinds_named(*names); names++)
        *kinds |= kinds_named(*names);
    if (!*names)
        return true;
    g_autoptr(GString) known = g_string_new("thread");
    for (VgtRecordKind kind = 0; kind < VGT_RECORD_KIND_COUNT; kind++)
        if (vgt_record_section(kind) == VGT_SECTION_TIMELINE)
            g_string_append_printf(known, ", %s", record_kind_name(kind));
    g_autofree char *shown = printable_string(*names);
    return set_error(error, "there is no kind of event '%s'; choose from %s", shown, known->str);
}

/* A wait or an input is not itself the syscall that it happens in. */
static const SyscallSpan *own_syscall(const Event *event)
{
    VgtRecordKind kind = event->record.kind;
    return kind == VGT_RECORD_SYSCALL || kind == VGT_RECORD_SYSCALL_END ? event->syscall : NULL;
}

static bool matches(const EventQuery *query, const Event *event)
{
    uint64_t time = event->time.of[VGT_INSTRUCTIONS];
    if (!(query->kinds >> event->record.kind & 1) || time < query->from || time > query->to)
        return false;
    /* A syscall's own row has its result. Its end gets a row only if others ran in between. */
    if (event->record.kind == VGT_RECORD_SYSCALL_END && !event->syscall->overlapped)
        return false;
    if (query->only_failed && !(own_syscall(event) && syscall_span_error(event->syscall)))
        return false;
    if (!query->names)
        return true;
    const char *name = event_name(event);
    return name && g_strv_contains(query->names, name);
}

static const Event *next_match(Timeline *timeline, const EventQuery *query)
{
    const Event *event;
    do
        event = timeline_next(timeline);
    while (event && !matches(query, event));
    return event;
}

static Census take_census(const Model *model, const EventQuery *query)
{
    Census census = {0};
    g_autoptr(Timeline) timeline = timeline_new(model, query->selection);
    for (const Event *event; (event = next_match(timeline, query));) {
        census.events++;
        census.latest_time = MAX(census.latest_time, event->time.of[VGT_INSTRUCTIONS]);
        census.waits += event->record.kind == VGT_RECORD_WAIT;
        if (event->record.kind == VGT_RECORD_SYSCALL && !event->record.syscall.vdso) {
            census.syscalls++;
            census.failed += syscall_span_error(event->syscall) != 0;
        }
    }
    return census;
}

static void add_columns(Table *table, const Model *model, const Census *census, bool stacks)
{
    table_add_column(table, "process", model->processes->len > 1 ? "process" : NULL, 0);
    table_add_column(table, "thread", is_threaded(model) ? "thread" : NULL, 0);
    table_add_column(table, "phase", NULL, COLUMN_WORDS);
    for (const Metric *metric = metrics; metric->name; metric++) {
        table_add_column(table, metric->name, metric == metrics ? "instruction" : NULL, 0);
        table_expect(table, census->latest_time);
    }
    table_add_column(table, "kind", NULL, COLUMN_WORDS);
    table_add_column(table, "name", NULL, COLUMN_WORDS);
    table_add_column(table, "text", "event", COLUMN_WORDS);
    table_add_column(table, "outcome", NULL, COLUMN_WORDS);
    table_add_column(table, "result", NULL, 0);
    table_add_column(table, "error", NULL, COLUMN_WORDS);
    table_add_column(table, "vdso", NULL, 0);
    table_add_column(table, "returned", NULL, 0);
    table_add_column(table, "function", NULL, COLUMN_WORDS);
    table_add_column(table, "stack", NULL, COLUMN_CALL_STACK);
    table_add_column(table, NULL, "stack", COLUMN_CALL_STACK);
    table_add_column(table, "syscall", NULL, COLUMN_WORDS);
    table_add_column(table, wall_metric.name, NULL, 0);
    table_add_column(table, "option", NULL, COLUMN_WORDS);
    table_add_column(table, "nanoseconds", NULL, 0);
    table_add_column(table, "ended_by", NULL, COLUMN_WORDS);
    table_add_column(table, "waker_thread", NULL, 0);
    table_add_column(table, "waker_stack", stacks ? "ended" : NULL, COLUMN_CALL_STACK);
}

static void add_details(Table *table, const Event *event)
{
    const VgtRecord *record = &event->record;
    const SyscallSpan *span = own_syscall(event);
    bool has_result = span && span->has_end && span->outcome == VGT_SYSCALL_RETURNED;
    int error = span ? syscall_span_error(span) : 0;
    table_add(table, text_value(span ? syscall_outcome_name(span) : NULL));
    table_add(table, has_result ? INTEGER_VALUE(span->result) : NO_VALUE);
    table_add(table, text_value(error ? errno_name(error) : NULL));
    table_add(table,
              record->kind == VGT_RECORD_SYSCALL ? FLAG_VALUE(record->syscall.vdso) : NO_VALUE);
    table_add(table, record->kind == VGT_RECORD_SIGNAL_END ? FLAG_VALUE(record->signal_end.returned)
                                                           : NO_VALUE);
}

static void add_wait_and_input(Table *table, const Model *model, const Event *event)
{
    const VgtRecord *record = &event->record;
    const SyscallSpan *span = event->syscall;
    bool is_wait = record->kind == VGT_RECORD_WAIT, is_input = record->kind == VGT_RECORD_INPUT;
    bool is_timed = model->has_wall_time && own_syscall(event) && span->has_end;
    table_add(table, text_value(span && (is_wait || is_input) ? syscall_name(span->number) : NULL));
    table_add(table, is_timed ? DURATION_VALUE(span->wall_nanoseconds) : NO_VALUE);
    table_add(table, text_value(is_input ? input_kinds[record->input.kind].option : NULL));
    table_add(table, is_wait ? DURATION_VALUE(record->wait.nanoseconds) : NO_VALUE);
    table_add(table, text_value(is_wait ? woken_name(record->wait.woken) : NULL));
    add_thread_and_stack(table, event->image, is_wait ? record->wait.waker : 0);
}

static void forget_stack(Lister *lister)
{
    g_clear_pointer(&lister->stack, g_ptr_array_unref);
    g_clear_pointer(&lister->lines, g_ptr_array_unref);
}

static void spell_stack(Lister *lister, const Image *image, uint64_t path)
{
    if (lister->image == image && lister->path == path)
        return;
    forget_stack(lister);
    lister->image = image;
    lister->path = path;
    lister->stack = image_stack(image, path);
    lister->lines = image_stack_with_lines(image, path);
}

static bool add_next_row(Table *table, void *data)
{
    Lister *lister = data;
    const Event *event = next_match(lister->timeline, &lister->query);
    if (!event)
        return false;
    table_add(table, INTEGER_VALUE(event->image->process->number));
    table_add(table, INTEGER_VALUE(event->thread->number));
    table_add(table, text_value(phase_name(event->phase)));
    add_metrics(table, lister->model, &event->time);
    table_add(table, text_value(record_kind_name(event->record.kind)));
    table_add(table, text_value(event_name(event)));
    event_append_text(g_string_truncate(lister->text, 0), lister->model, event);
    table_add(table, text_value(lister->text->str));
    add_details(table, event);

    uint64_t path = event->record.event.path;
    const Function *function = image_function_at(event->image, path);
    table_add(table, text_value(function ? function_name(function) : NULL));
    if (lister->query.stacks)
        spell_stack(lister, event->image, path);
    table_add(table, lister->stack ? LIST_VALUE(lister->stack->pdata) : NO_VALUE);
    table_add(table, lister->lines ? LIST_VALUE(lister->lines->pdata) : NO_VALUE);
    add_wait_and_input(table, lister->model, event);
    return true;
}

static void free_lister(gpointer data)
{
    Lister *lister = data;
    forget_stack(lister);
    timeline_free(lister->timeline);
    g_string_free(lister->text, TRUE);
    g_free(lister);
}

Document *analyse_events(const Model *model, const EventQuery *query, GError **error)
{
    g_autofree char *where = selection_describe(query->selection);
    Census census = take_census(model, query);
    if (!census.events) {
        set_error(error, "no event%s matches%s", where,
                  model->complete ? "" : "; the trace is cut short");
        return NULL;
    }
    Document *document = view_document_new("events", model);
    g_autofree char *syscalls = g_strdup_printf(
        ", with %s syscall%s, of which %s failed", spell_count(census.syscalls).text,
        plural(census.syscalls), spell_count(census.failed).text);
    document_remark(document, REMARK_FINDING, "%s event%s%s%s.", spell_count(census.events).text,
                    plural(census.events), where, census.syscalls ? syscalls : "");

    Table *table = document_add_table(document, "events");
    add_columns(table, model, &census, query->stacks);
    Lister *lister = g_new(Lister, 1);
    *lister =
        (Lister){model, *query, timeline_new(model, query->selection), .text = g_string_new(NULL)};
    table_stream_from(table, add_next_row, lister, free_lister);

    if (model->processes->len > 1 && !query->selection->process)
        document_remark(document, REMARK_NOTE,
                        "Processes follow one another here, and each counts its own instructions.");
    if (census.waits)
        document_remark(document, REMARK_NOTE,
                        "Waits are in virtual time, where an instruction takes 1 ns.%s",
                        model->has_wall_time ? " A syscall's real time is in <>." : "");
    if (census.failed && !(query->only_failed && query->stacks))
        document_suggest(document, "who made the calls that failed", "events --failed --stacks");
    else
        document_suggest(document, "who makes the syscalls", "tree --metric=syscalls");
    return document;
}
