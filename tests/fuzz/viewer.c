/* Feeds damaged traces, with checksums that hold, through the reader, sealing and every view.
 * Whatever opens must add up, and must read the same once sealed.
 *
 *     tests/fuzz/viewer [ROUNDS [SEED]]
 */
#include <jansson.h>
#include <string.h>

#include "analysis/events.h"
#include "analysis/graph/calls.h"
#include "analysis/neighbours.h"
#include "analysis/repeat.h"
#include "analysis/report.h"
#include "analysis/source/annotate.h"
#include "analysis/source/top_lines.h"
#include "analysis/tree.h"
#include "export/dot.h"
#include "export/export.h"
#include "page/page.h"
#include "viewer_synthetic.h"

enum {
    DEFAULT_ROUNDS = 3000,
    MAX_MUTATIONS = 3,
    SOURCE_PLACES = 8
};

static GRand *dice;

static guint roll(guint sides)
{
    return g_rand_int_range(dice, 0, (gint32)sides);
}

static void mutate_NUMBER(uint64_t *field)
{
    const uint64_t values[] = {0,          *field + 1,     *field - 1,        roll(8),   roll(500),
                               VGT_MAX_ID, VGT_MAX_ID + 1, UINT64_C(1) << 55, UINT64_MAX};
    *field = values[roll(G_N_ELEMENTS(values))];
}

#define mutate_DELTA mutate_NUMBER

static void mutate_SIGNED(int64_t *field)
{
    mutate_NUMBER((uint64_t *)field);
}

static void mutate_BYTES(VgtBytes *field)
{
    static const char junk[] =
        "_ZN1a<\0>>;\n\033\xff\xe2\x80 operator<<\xe6\xbc\xa2\\\"&_Z1fIiEvv.cold@";
    guint start = roll(sizeof junk);
    *field = (VgtBytes){(const uint8_t *)junk + start, roll(sizeof junk - start)};
}

static void mutate_COSTS(VgtCosts *field)
{
    mutate_NUMBER(&field->of[roll(VGT_STORED_METRIC_COUNT)]);
}

// NOLINTNEXTLINE(readability-function-size): the table of records expands here
static void mutate_field(VgtRecord *record)
{
#define COUNT(type, name) +1
#define MUTATE(type, name) \
    if (chosen-- == 0)     \
        mutate_##type(&fields->name);
#define X(identifier, member, section)                            \
    if (record->kind == VGT_RECORD_##identifier) {                \
        __typeof__(&record->member) fields = &record->member;     \
        int chosen = (int)roll(0 VGT_FIELDS_##identifier(COUNT)); \
        VGT_FIELDS_##identifier(MUTATE)                           \
    }
    VGT_RECORD_KINDS(X)
#undef X
}

static void mutate_records(GArray *records)
{
    guint index = roll(records->len);
    VgtRecord record = g_array_index(records, VgtRecord, index);
    switch (roll(8)) {
    case 0:
        g_array_remove_index(records, index);
        break;
    case 1:
        g_array_insert_val(records, roll(records->len), record);
        break;
    case 2:
        g_array_set_size(records, index);
        break;
    default:
        mutate_field(&g_array_index(records, VgtRecord, index));
        break;
    }
}

/* Changes one byte of a chunk's header or payload, compressed or not, and mends its checksum. */
static GBytes *mutate_chunk(GBytes *trace)
{
    size_t size;
    uint8_t *data = g_bytes_unref_to_data(trace, &size);
    size_t target = roll(size);
    VgtChunkHeader header;
    for (size_t at = sizeof(VgtFileHeader); at <= target;) {
        memcpy(&header, data + at, sizeof header);
        size_t end = at + sizeof header + header.stored_bytes;
        if (target < end) {
            data[target] = roll(256);
            memcpy(&header, data + at, sizeof header);
            if (header.stored_bytes <= size - at - sizeof header)
                header.checksum = vgt_chunk_checksum(&header, data + at + sizeof header);
            memcpy(data + at, &header, sizeof header);
        }
        at = end;
    }
    return g_bytes_new_take(data, size);
}

/* Lines with chains of inlined calls, drawn at random, over the start of `main`. */
static Script *add_source(GPtrArray *run)
{
    Script *first = run->pdata[0];
    uint64_t main_id = script_function(first, "main"), address = 0;
    for (guint i = 0; i < first->records->len; i++) {
        const VgtRecord *record = &g_array_index(first->records, VgtRecord, i);
        if (record->kind == VGT_RECORD_FUNCTION && record->function.id == main_id)
            address = record->function.offset;
    }
    Script *script = run_add_stream(run, TRACE_WHOLE_RUN, VGT_ORIGIN_FIRST, 0);
    g_array_set_size(script->records, 0);
    script_put(script, RECORD(SOURCE_OBJECT, source_object, BYTES("/bin/demo"), BYTES("\x12\x34")));
    script_put(script, RECORD(SOURCE_FILE, source_file, BYTES("/nowhere/demo.c"), 1));
    script_put(script, RECORD(SOURCE_FUNCTION, source_function, BYTES("main"), 1, 1));
    script_put(script, RECORD(SOURCE_FUNCTION, source_function, BYTES("_ZN1a1bEv"), 1, 9));
    for (guint place = 0; place < SOURCE_PLACES; place++)
        script_put(script,
                   RECORD(SOURCE_PLACE, source_place, 1 + roll(2), 1, roll(4), 0, roll(place + 1)));
    for (guint i = 0; i < SOURCE_PLACES; i++, address += 1 + roll(6))
        script_put(script,
                   RECORD(SOURCE_ADDRESS, source_address, address, roll(SOURCE_PLACES + 1)));
    return script;
}

static GBytes *damaged_trace(void)
{
    g_autoptr(GPtrArray) run = sample_run();
    if (roll(4) == 0) {
        g_autoptr(GBytes) streams = run_encode(run, 1 + roll(20));
        return mutate_chunk(roll(2) ? seal_bytes(streams, NULL) : g_bytes_ref(streams));
    }
    /* Slices that need not nest. */
    for (guint left = roll(5); left > 0; left--)
        script_put(run->pdata[0],
                   RECORD(SLICE, slice, 2 + roll(6), roll(3), 500 + roll(1500), roll(500)));
    if (roll(4) == 0) {
        const Script *source = add_source(run);
        if (roll(2))
            mutate_records(source->records);
        return run_encode(run, 1 + roll(20));
    }
    for (guint left = 1 + roll(MAX_MUTATIONS); left > 0; left--) {
        const Script *script = run->pdata[roll(2) ? 0 : roll(run->len)];
        if (script->records->len)
            mutate_records(script->records);
    }
    return run_encode(run, 1 + roll(20));
}

static void check_document(Document *document)
{
    if (!document)
        return;
    Renderer *const renderers[] = {render_text, render_json, render_xml};
    Renderer *render = renderers[roll(G_N_ELEMENTS(renderers))];
    g_autofree char *text = render_to_string(document, render, 40 + roll(80));
    g_assert_true(g_utf8_validate(text, -1, NULL));
    for (const char *at = text; *at; at++)
        g_assert_true(*at == '\n' || !g_ascii_iscntrl(*at));
    if (render == render_json) {
        json_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
        g_assert_nonnull(json);
        json_decref(json);
    }
}

static uint64_t sum_of_folded(const char *folded)
{
    uint64_t sum = 0;
    for (const char *end; (end = strchr(folded, '\n')); folded = end + 1)
        sum += g_ascii_strtoull(memrchr(folded, ' ', end - folded), NULL, 10);
    return sum;
}

static void check_lines(const Model *model, const Selection *selection)
{
    g_autoptr(GArray) lines = line_costs(model, selection, NULL);
    uint64_t total = selection_total(selection, model), sum = 0;
    for (guint i = 0; i < lines->len; i++) {
        sum += g_array_index(lines, LineCost, i).self;
        g_assert_cmpuint(g_array_index(lines, LineCost, i).inclusive, <=, total);
    }
    g_assert_cmpuint(sum, ==, total);
    AnnotateQuery query = {.selection = *selection,
                           .function = roll(2) ? "main" : NULL,
                           .context = roll(3),
                           .hottest = roll(3)};
    check_document(
        (roll(2) ? analyse_annotate_lines : analyse_annotate_instructions)(model, &query, NULL));
}

static void check_views(const Model *model)
{
    Selection selection = selection_of_everything();
    g_autofree char *folded = folded_string(model, &selection);
    g_assert_cmpuint(sum_of_folded(folded), ==, model->totals.of[VGT_INSTRUCTIONS]);

    selection.metric = model->has_wall_time && roll(4) == 0
                           ? &wall_metric
                           : &metrics[roll(VGT_STORED_METRIC_COUNT)];
    TopQuery top = {selection, roll(2), roll(5)};
    check_document(analyse_report(model, NULL));
    check_document(analyse_top_functions(model, &top));
    check_document(analyse_top_objects(model, &top));
    check_document(analyse_top_instructions(model, &top));
    check_document(analyse_top_lines(model, &top));
    check_lines(model, &selection);
    check_document(analyse_neighbours(model, &top, "main", NULL));
    check_document(
        analyse_tree(model, &(TreeQuery){selection, roll(2), 0.01 * roll(4) - 0.01, roll(4)}));
    EventQuery events = {selection, UINT64_MAX, NULL, 0, UINT64_MAX, false, true};
    check_document(analyse_events(model, &events, NULL));
}

static void check_page(const Model *model)
{
    PageRequest request = {.run = {model, "run"},
                           .baseline = {roll(2) ? model : NULL, "old"},
                           .max_events = 1 + roll(60)};
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool is_whole = page_write(&request, out, NULL);
    fclose(out);
    g_assert_true(g_utf8_validate(text, size, NULL));
    g_assert_true(!is_whole || g_str_has_suffix(text, "</html>\n"));
}

static void check_export(const Model *model)
{
    Exporter *const exporters[] = {export_chrome,    export_speedscope, export_speedscope_timeline,
                                   export_callgrind, export_cachegrind, export_massif,
                                   export_pprof,     export_xml,        export_folded};
    Exporter *write = exporters[roll(G_N_ELEMENTS(exporters))];
    g_autoptr(Document) document = document_new("export");
    g_autofree char *text = NULL;
    size_t size;
    Export job = {model,    selection_of_everything(),   roll(2), roll(12),
                  document, open_memstream(&text, &size)};
    bool is_whole = write(&job, NULL);
    fclose(job.out);
    g_assert_true(write == export_pprof || g_utf8_validate(text, size, NULL));
    if (write == export_folded)
        g_assert_cmpuint(sum_of_folded(text), ==, model->totals.of[VGT_INSTRUCTIONS]);
    if (is_whole && *text == '{') {
        json_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
        g_assert_nonnull(json);
        json_decref(json);
    }
}

static void check_graph(const Model *model)
{
    g_autoptr(Model) old = roll(4) ? NULL : load_run(sample_run());
    Selection all = selection_of_everything();
    CallGraphQuery query = {model,
                            all,
                            old,
                            all,
                            roll(2) ? "main" : NULL,
                            roll(8),
                            old ? COLOUR_BY_COST : roll(COLOUR_BY_SIGNATURE + 1),
                            roll(2)};
    g_autoptr(Diagram) diagram = analyse_call_graph(&query, NULL);
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (diagram)
        write_dot(diagram, out);
    fclose(out);
    g_assert_true(g_utf8_validate(text, size, NULL));
}

static char *report_of(const Model *model)
{
    return render_to_string(analyse_report(model, NULL), render_json, 0);
}

static void check_sealing(GBytes *trace, const Model *model)
{
    g_autoptr(GBytes) sealed = seal_bytes(trace, NULL);
    g_assert_nonnull(sealed);
    g_autoptr(Model) sealed_model = load_bytes(sealed, TRACE_DETAIL_PATH_COSTS, NULL);
    g_assert_nonnull(sealed_model);
    /* Sealing drops torn chunks, and the notice about them. A stored digest is taken on trust.
     * Source lines are looked up anew. */
    if (trace_file_chunks(model->file, TRACE_WHOLE_RUN, VGT_SECTION_SOURCE)->len ||
        trace_file_is_torn(model->file) || trace_file_is_sealed(model->file))
        return;
    g_autofree char *before = report_of(model);
    g_autofree char *after = report_of(sealed_model);
    g_assert_cmpstr(before, ==, after);
}

/* Against the undamaged run, in either order. */
static void check_comparison(GBytes *trace)
{
    g_autoptr(GPtrArray) run = sample_run();
    g_autoptr(GBytes) whole = run_encode(run, 1000);
    g_autoptr(Repetition) repetition = repetition_new();
    bool goes_first = roll(2);
    if (repetition_add(repetition, trace_file_new(goes_first ? trace : whole, NULL), NULL) &&
        repetition_add(repetition, trace_file_new(goes_first ? whole : trace, NULL), NULL))
        check_document(analyse_repetition(repetition, &(const char *){NULL}));
}

int main(int argc, char **argv)
{
    guint64 rounds = argc > 1 ? g_ascii_strtoull(argv[1], NULL, 10) : DEFAULT_ROUNDS, opened = 0;
    dice = g_rand_new_with_seed(argc > 2 ? g_ascii_strtoull(argv[2], NULL, 10) : 1);
    for (guint64 round = 0; round < rounds; round++) {
        g_autoptr(GBytes) trace = damaged_trace();
        g_autoptr(GError) error = NULL;
        model_free(load_bytes(trace, roll(TRACE_DETAIL_INSTRUCTION_COSTS), NULL));
        g_autoptr(Model) model = load_bytes(trace, TRACE_DETAIL_INSTRUCTION_COSTS, &error);
        g_assert_true(!model != !error);
        if (model) {
            check_views(model);
            check_export(model);
            if (roll(10) == 0)
                check_page(model);
            check_graph(model);
            check_sealing(trace, model);
            check_comparison(trace);
            opened++;
        }
    }
    printf("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " traces opened\n", opened, rounds);
    /* A run in which nearly all are refused has not tested the views. */
    return opened < rounds / 10;
}
