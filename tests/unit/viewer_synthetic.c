#include "viewer_synthetic.h"

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "export/export.h"
#include "export/fields.h"
#include "trace/canonical.h"
#include "trace/costs.h"
#include "trace/packed.h"

enum {
    FUNCTION_SPACING = 0x100,
    RECORDS_PER_SEALED_CHUNK = 2000
};

static void free_script(gpointer data)
{
    Script *script = data;
    g_array_unref(script->records);
    g_hash_table_unref(script->function_ids);
    g_array_unref(script->function_of_path);
    g_free(script);
}

GPtrArray *run_new(void)
{
    return g_ptr_array_new_with_free_func(free_script);
}

void script_put(Script *script, VgtRecord record)
{
    g_array_append_val(script->records, record);
}

static Script *add_script(GPtrArray *run, uint64_t name)
{
    Script *script = g_new0(Script, 1);
    script->name = name;
    script->records = g_array_new(FALSE, FALSE, sizeof(VgtRecord));
    script->function_ids = g_hash_table_new(g_str_hash, g_str_equal);
    script->function_of_path = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint64_t)), 1);
    g_ptr_array_add(run, script);
    return script;
}

Script *run_add_stream(GPtrArray *run, uint64_t name, VgtOrigin origin, uint64_t parent)
{
    Script *script = add_script(run, name);
    script_put(script, RECORD(IMAGE, image, .origin = origin, .parent = parent,
                              .command = BYTES("demo\0a b\0"), .valgrind_version = BYTES("3"),
                              .max_paths = 1000, .wall_time = 1));
    script_put(script, RECORD(OBJECT, object, 1, VGT_OBJECT_PROGRAM, BYTES("/bin/demo"),
                              BYTES("\x12\x34"), 0));
    return script;
}

uint64_t script_function(Script *script, const char *name)
{
    uint64_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(script->function_ids, name));
    if (id)
        return id;
    id = g_hash_table_size(script->function_ids) + 1;
    g_hash_table_insert(script->function_ids, (gpointer)name, GSIZE_TO_POINTER(id));
    if (g_str_equal(name, "[signal]"))
        script_put(script, RECORD(FUNCTION, function, .id = id, .kind = VGT_FUNCTION_SIGNAL,
                                  .offset = SIGUSR1));
    else if (g_str_equal(name, "[path limit]"))
        script_put(script, RECORD(FUNCTION, function, .id = id, .kind = VGT_FUNCTION_PATH_LIMIT));
    else /* The same name has the same offset in every stream. */
        script_put(script, RECORD(FUNCTION, function, id, VGT_FUNCTION_NAMED, 1,
                                  (uint64_t)g_str_hash(name) * FUNCTION_SPACING, FUNCTION_SPACING,
                                  {(const uint8_t *)name, strlen(name)}));
    return id;
}

static uint64_t next_path(Script *script, uint64_t function)
{
    return g_array_append_val(script->function_of_path, function)->len - 1;
}

uint64_t script_root(Script *script, uint64_t thread, VgtPhase phase)
{
    uint64_t id = next_path(script, 0);
    script_put(script, RECORD(ROOT, root, id, thread, phase));
    return id;
}

static uint64_t extend(Script *script, uint64_t parent, uint64_t caller, const char *callee,
                       bool reentry)
{
    uint64_t function = script_function(script, callee), call = ++script->last_call;
    uint64_t id = next_path(script, function);
    script_put(script, RECORD(CALL, call, call, caller ? VGT_CALL_PLAIN : VGT_CALL_ENTRY, caller, 0,
                              function));
    script_put(script, RECORD(PATH, path, id, id - parent, call, reentry));
    return id;
}

uint64_t script_call(Script *script, uint64_t parent, const char *callee)
{
    return extend(script, parent, g_array_index(script->function_of_path, uint64_t, parent), callee,
                  false);
}

uint64_t script_reenter(Script *script, uint64_t parent, const char *caller, const char *callee)
{
    return extend(script, parent, script_function(script, caller), callee, true);
}

static void charge_path(Script *script, uint64_t path, VgtCosts costs, uint64_t calls)
{
    script_put(script, RECORD(PATH_COST, path_cost, path, calls, costs));
    costs_add(&script->totals, &costs);
    costs_add(&script->elapsed, &costs);
}

void script_charge(Script *script, uint64_t path, VgtCosts costs, uint64_t calls)
{
    charge_path(script, path, costs, calls);
    script_put(script, RECORD(INSTRUCTION_COST, instruction_cost,
                              g_array_index(script->function_of_path, uint64_t, path), 0, costs));
}

void script_spend(Script *script, uint64_t path, uint64_t instructions, uint64_t calls)
{
    script_charge(script, path, (VgtCosts){.of[VGT_INSTRUCTIONS] = instructions}, calls);
}

void script_checkpoint(Script *script)
{
    script_put(script, RECORD(CHECKPOINT, checkpoint, script->totals));
}

void script_event(Script *script, uint64_t path, VgtRecord event)
{
    event.event.path = path;
    event.event.elapsed = script->elapsed;
    script->elapsed = (VgtCosts){0};
    script_put(script, event);
}

void script_start_syscall(Script *script, uint64_t path, uint64_t number)
{
    script_charge(script, path, (VgtCosts){.of[VGT_SYSCALLS] = 1}, 0);
    script_event(script, path,
                 RECORD(SYSCALL, syscall, .number = number, .strings = BYTES("/x\0")));
}

void script_syscall(Script *script, uint64_t path, uint64_t number, int64_t result)
{
    script_start_syscall(script, path, number);
    script_event(script, path, RECORD(SYSCALL_END, syscall_end, .result = result));
}

void script_exit(Script *script, uint64_t path)
{
    script_checkpoint(script);
    script_event(script, path, RECORD(EXIT, exit, .status = 0));
}

typedef struct {
    guint next_record;
    uint64_t sequence;
} Position;

static void append_chunk(GByteArray *file, VgtChunkHeader header, const uint8_t *payload,
                         guint size)
{
    memcpy(header.magic, VGT_CHUNK_MAGIC, sizeof header.magic);
    header.stored_bytes = header.raw_bytes = size;
    header.checksum = vgt_chunk_checksum(&header, payload);
    g_byte_array_append(file, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(file, payload, size);
}

static void encode_chunk(GByteArray *file, const Script *script, Position *position, guint limit)
{
    const VgtRecord *records = (const VgtRecord *)script->records->data;
    VgtChunkHeader header = {.section = vgt_record_section(records[position->next_record].kind),
                             .stream = script->name,
                             .sequence = position->sequence++};
    g_autoptr(GByteArray) payload = g_byte_array_new();
    VgtCodec codec = {0};
    for (; limit > 0 && position->next_record < script->records->len; limit--) {
        const VgtRecord *record = &records[position->next_record];
        if (vgt_record_section(record->kind) != header.section)
            break;
        guint start = payload->len;
        g_byte_array_set_size(payload, start + vgt_record_bound(record));
        uint8_t *end = vgt_record_encode(&codec, record, payload->data + start);
        g_byte_array_set_size(payload, end - payload->data);
        position->next_record++;
    }
    append_chunk(file, header, payload->data, payload->len);
}

static GBytes *encode(const GPtrArray *run, guint records_per_chunk, VgtFileState state)
{
    GByteArray *file = g_byte_array_new();
    VgtFileHeader header = {.version = VGT_FORMAT_VERSION, .state = state};
    memcpy(header.magic, VGT_FILE_MAGIC, sizeof header.magic);
    g_byte_array_append(file, (const uint8_t *)&header, sizeof header);
    Position *positions = g_new0(Position, run->len);
    for (guint size = 0; size != file->len;) {
        size = file->len;
        for (guint i = 0; i < run->len; i++) {
            const Script *script = run->pdata[i];
            if (positions[i].next_record < script->records->len)
                encode_chunk(file, script, &positions[i], records_per_chunk);
        }
    }
    VgtChunkHeader end = {.section = VGT_SECTION_END, .stream = TRACE_WHOLE_RUN};
    for (guint i = 0; i < run->len; i++)
        end.sequence += positions[i].sequence;
    if (state == VGT_FILE_SEALED)
        append_chunk(file, end, (TraceDigest){0}.bytes, sizeof(TraceDigest));
    g_free(positions);
    return g_byte_array_free_to_bytes(file);
}

GBytes *run_encode(const GPtrArray *run, guint records_per_chunk)
{
    return encode(run, records_per_chunk, VGT_FILE_STREAMS);
}

GBytes *run_encode_as_sealed(const GPtrArray *run)
{
    return encode(run, RECORDS_PER_SEALED_CHUNK, VGT_FILE_SEALED);
}

static void keep_bytes(VgtRecord *record, GStringChunk *bytes)
{
    for (const Field *field = record_fields(record->kind); field->name; field++) {
        VgtBytes *value = (VgtBytes *)field_value(record, field);
        if (field->type == FIELD_BYTES)
            value->data = (const uint8_t *)g_string_chunk_insert_len(
                bytes, (const char *)value->data, (gssize)value->size);
    }
}

static void decode_section(Script *script, const TraceFile *file, VgtSection section, bool unpack,
                           GStringChunk *bytes)
{
    g_autoptr(RecordCursor) cursor = record_cursor_new(file, script->name, section);
    PackedRows rows = {0};
    for (VgtRecord record; unpack ? packed_cursor_next(cursor, &rows, &record)
                                  : record_cursor_next(cursor, &record);) {
        keep_bytes(&record, bytes);
        script_put(script, record);
    }
    g_assert_true(record_cursor_check(cursor, NULL));
}

GPtrArray *run_decode(const TraceFile *file, bool unpack, GStringChunk *bytes)
{
    GPtrArray *run = run_new();
    const GArray *names = trace_file_streams(file);
    for (guint i = 0; i <= names->len; i++) {
        Script *script =
            add_script(run, i < names->len ? g_array_index(names, uint64_t, i) : TRACE_WHOLE_RUN);
        for (VgtSection section = 0; section < VGT_SECTION_END; section++)
            if (section != VGT_SECTION_TIMELINE)
                decode_section(script, file, section, unpack, bytes);
        decode_section(script, file, VGT_SECTION_TIMELINE, unpack, bytes);
    }
    return run;
}

/* Three instructions that run 100 times: a read, a write and a plain one. */
static void add_loop(Script *script, uint64_t path)
{
    uint64_t function = g_array_index(script->function_of_path, uint64_t, path);
    script_put(script, RECORD(RUN, run, 5, function, 16, BYTES("\3\1\0\4\0\1\2\0\0")));
    script_put(script, RECORD(RUN_COUNT, run_count, 5, 100));
    charge_path(script, path,
                (VgtCosts){.of = {[VGT_INSTRUCTIONS] = 300, [VGT_READS] = 100, [VGT_WRITES] = 100}},
                2);
}

/* Thread 1 waits in read while thread 2 runs from start to end. */
static void add_worker(Script *script, uint64_t creator)
{
    script_event(script, creator, RECORD(THREAD_START, thread_start, .thread = 2));
    script_start_syscall(script, creator, SYS_read);
    uint64_t worker = script_call(script, script_root(script, 2, VGT_PHASE_MAIN), "worker");
    script_event(script, worker, RECORD(THREAD_SWITCH, thread_switch, 0));
    script_spend(script, worker, 40, 1);
    script_event(script, worker, RECORD(THREAD_NAME, thread_name, .name = BYTES("pool\033[0m")));
    script_event(script, worker, RECORD(THREAD_END, thread_end, 0));
    script_event(script, creator, RECORD(THREAD_SWITCH, thread_switch, 0));
    script_event(script, creator,
                 RECORD(WAIT, wait, .reason = VGT_WAIT_READ, .waker = worker, .nanoseconds = 40));
    script_event(script, creator,
                 RECORD(SYSCALL_END, syscall_end, .result = 1, .wall_nanoseconds = 900));
}

static void add_signal(Script *script, uint64_t root, uint64_t interrupted)
{
    script_charge(script, interrupted, (VgtCosts){.of[VGT_SIGNALS] = 1}, 0);
    script_event(script, interrupted, RECORD(SIGNAL, signal, .number = SIGUSR1));
    uint64_t handler = script_call(script, script_call(script, root, "[signal]"), "handler");
    script_spend(script, handler, 7, 1);
    script_event(script, handler, RECORD(SIGNAL_END, signal_end, .number = SIGUSR1, .returned = 1));
}

static uint64_t begin_phase(Script *script, VgtPhase phase)
{
    uint64_t root = script_root(script, 1, phase);
    script_event(script, root, RECORD(PHASE, phase, 0));
    return root;
}

/* One child execs and then crashes; the other goes on untraced. */
static void add_children(GPtrArray *run, Script *parent, uint64_t forking)
{
    uint64_t first = vgt_child_stream(parent->name, 1), second = vgt_child_stream(parent->name, 2);
    uint64_t after_exec = vgt_child_stream(first, 1);
    script_event(parent, forking, RECORD(FORK, fork, .child_stream = first));
    script_event(parent, forking, RECORD(FORK, fork, .child_stream = second));

    Script *script = run_add_stream(run, second, VGT_ORIGIN_FORK, parent->name);
    uint64_t path = script_call(script, begin_phase(script, VGT_PHASE_MAIN), "main");
    script_spend(script, path, 5, 0);
    script_checkpoint(script);
    script_event(script, path,
                 RECORD(EXEC, exec, .kind = VGT_EXEC_PRIVILEGED, .program = BYTES("/bin/su")));

    script = run_add_stream(run, first, VGT_ORIGIN_FORK, parent->name);
    path = script_call(script, begin_phase(script, VGT_PHASE_MAIN), "main");
    script_spend(script, path, 2000, 0);
    script_checkpoint(script);
    script_event(script, path,
                 RECORD(EXEC, exec, .next_stream = after_exec, .program = BYTES("/bin/demo")));

    script = run_add_stream(run, after_exec, VGT_ORIGIN_EXEC, first);
    path = script_call(script, begin_phase(script, VGT_PHASE_MAIN), "main");
    path = script_call(script, path, "crash");
    script_spend(script, path, 4000, 1);
    script_checkpoint(script);
    script_event(script, path, RECORD(EXIT, exit, .signal = SIGSEGV, .start = 8));
}

GPtrArray *sample_run(void)
{
    GPtrArray *run = run_new();
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    uint64_t loader = script_call(script, begin_phase(script, VGT_PHASE_LOADER), "_dl_start");
    script_charge(
        script, loader,
        (VgtCosts){.of = {[VGT_INSTRUCTIONS] = 100, [VGT_I1_MISSES] = 3, [VGT_LL_MISSES] = 2}}, 1);
    script_syscall(script, loader, SYS_access, -2);
    script_checkpoint(script);

    uint64_t root = begin_phase(script, VGT_PHASE_MAIN),
             in_main = script_call(script, root, "main");
    script_spend(script, in_main, 20, 1);
    script_spend(script, script_call(script, in_main, "_ZN5GuardD1Ev"), 1000, 10);
    add_loop(script, script_call(script, in_main, "loop"));
    script_event(script, in_main, RECORD(SYSCALL, syscall, .number = SYS_clock_gettime, .vdso = 1));
    script_event(script, in_main, RECORD(INPUT, input, .kind = VGT_INPUT_DATE));
    script_event(script, in_main, RECORD(SYSCALL_END, syscall_end, .result = 0));
    add_worker(script, in_main);
    add_signal(script, root, in_main);
    script_checkpoint(script);
    add_children(run, script, in_main);

    uint64_t leaving = script_call(script, begin_phase(script, VGT_PHASE_EXIT), "exit");
    script_spend(script, leaving, 30, 1);
    script_exit(script, leaving);
    return run;
}

GBytes *with_flipped_bit(GBytes *trace, size_t bit)
{
    size_t size;
    uint8_t *data = g_bytes_unref_to_data(g_bytes_ref(trace), &size);
    data[bit / 8] ^= 1 << bit % 8;
    return g_bytes_new_take(data, size);
}

GBytes *seal_bytes(GBytes *trace, GError **error)
{
    g_autoptr(TraceFile) file = trace_file_new(trace, error);
    if (!file)
        return NULL;
    char *data;
    size_t size;
    FILE *out = open_memstream(&data, &size);
    bool good = trace_write_sealed(file, out, error);
    fclose(out);
    g_autoptr(GBytes) sealed = g_bytes_new_take(data, size);
    return good ? g_steal_pointer(&sealed) : NULL;
}

Model *load_bytes(GBytes *trace, TraceDetail detail, GError **error)
{
    TraceFile *file = trace_file_new(trace, error);
    return file ? model_load(file, detail, error) : NULL;
}

Model *load_run(GPtrArray *run)
{
    GError *error = NULL;
    g_autoptr(GBytes) streams = run_encode(run, 1000);
    g_ptr_array_unref(run);
    g_autoptr(GBytes) sealed = seal_bytes(streams, &error);
    g_assert_no_error(error);
    Model *model = load_bytes(sealed, TRACE_DETAIL_INSTRUCTION_COSTS, &error);
    g_assert_no_error(error);
    return model;
}

char *render_to_string(Document *document, Renderer *render, unsigned width)
{
    g_assert_nonnull(document);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    render(document, &(TextStyle){.width = width}, out);
    fclose(out);
    document_free(document);
    return text;
}

char *folded_string(const Model *model, const Selection *selection)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    export_folded(&(Export){.model = model, .selection = *selection, .out = out}, NULL);
    fclose(out);
    return text;
}
