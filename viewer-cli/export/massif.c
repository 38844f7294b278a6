/* Massif's format: the live heap over time, and at some moments who holds it. It has room for one
 * process, whose images follow each other. */
#include <inttypes.h>

#include "export/common.h"
#include "model/heap_tree.h"

enum {
    DETAILED_SNAPSHOTS = 40, /* of an image, besides its peak and its end */
    TREE_ROWS = 300
};

/* ms_print takes `#` for the start of a comment, as in `{lambda()#1}`. */
static Escapes escapes = {['#'] = "\\x23"};

typedef struct {
    const Export *job;
    const Image *peak_image;
    uint64_t peak_bytes;
    guint snapshot_count;
    uint64_t image_start;
} Writer;

static const Ledger *ledger_of(const Heap *heap)
{
    return &heap->ledgers[VGT_LEDGER_HEAP];
}

/* Of the selected images, finds the first with the highest peak. */
static bool find_peak(Writer *writer, GError **error)
{
    const Model *model = writer->job->model;
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (!selection_has_process(&writer->job->selection, image->process))
            continue;
        g_autoptr(Heap) heap = heap_load(model, image, error);
        if (!heap)
            return false;
        uint64_t bytes = LEDGER_SNAPSHOT(ledger_of(heap), ledger_of(heap)->peak)->bytes;
        if (heap->allocator_seen && (!writer->peak_image || bytes > writer->peak_bytes)) {
            writer->peak_image = image;
            writer->peak_bytes = bytes;
        }
    }
    if (!writer->peak_image)
        set_error(error, "the trace has no heap: %s", unseen_reason(metric_find("allocs", NULL)));
    return writer->peak_image != NULL;
}

static void put_row_text(const Writer *writer, const HeapRow *row)
{
    const Function *function = row->frame.function;
    g_autofree char *line = row->frame.location ? location_text(row->frame.location) : NULL;
    g_autofree char *text =
        row->pruned ? g_strdup_printf("in %u place%s, all below the threshold", row->pruned,
                                      row->pruned == 1 ? "" : "s")
        : function  ? g_strdup_printf("0x%" PRIX64 ": %s (%s%s)", function->offset,
                                      export_function_name(writer->job, function), line ? "" : "in ",
                                     line ? line : function->object->file)
                    : g_strdup(row->label);
    put_escaped(writer->job->out, text, escapes);
    fputc('\n', writer->job->out);
}

static guint count_children(const GArray *rows, guint first, guint depth)
{
    guint count = 0;
    for (guint i = first; i < rows->len && g_array_index(rows, HeapRow, i).depth >= depth; i++)
        count += g_array_index(rows, HeapRow, i).depth == depth;
    return count;
}

static void write_tree(const Writer *writer, const Heap *heap, guint snapshot)
{
    FILE *out = writer->job->out;
    g_autoptr(GArray) balances = heap_balances_at(heap, VGT_LEDGER_HEAP, snapshot);
    g_autoptr(GArray) rows = heap_tree_build(heap, balances, TREE_ROWS, true);
    fprintf(out,
            "n%u: %" PRIu64 " (heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n",
            count_children(rows, 0, 0), LEDGER_SNAPSHOT(ledger_of(heap), snapshot)->bytes);
    for (guint i = 0; i < rows->len; i++) {
        const HeapRow *row = &g_array_index(rows, HeapRow, i);
        fprintf(out, "%*sn%u: %" PRIu64 " ", row->depth + 1, "",
                count_children(rows, i + 1, row->depth + 1), row->bytes);
        put_row_text(writer, row);
    }
}

static void write_snapshots(Writer *writer, const Heap *heap)
{
    const Ledger *ledger = ledger_of(heap);
    guint count = ledger->snapshots->len, stride = count / DETAILED_SNAPSHOTS + 1;
    for (guint i = 0; i < count; i++) {
        const Snapshot *snapshot = LEDGER_SNAPSHOT(ledger, i);
        bool is_peak = heap->image == writer->peak_image && i == ledger->peak;
        bool is_detailed = is_peak || (snapshot->bytes && (i % stride == 0 || i + 1 == count));
        fprintf(writer->job->out,
                "#-----------\nsnapshot=%u\n#-----------\ntime=%" PRIu64 "\nmem_heap_B=%" PRIu64
                "\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=%s\n",
                writer->snapshot_count++, writer->image_start + snapshot->time, snapshot->bytes,
                is_peak       ? "peak"
                : is_detailed ? "detailed"
                              : "empty");
        if (is_detailed)
            write_tree(writer, heap, i);
    }
}

static uint64_t image_instructions(const Image *image)
{
    uint64_t sum = 0;
    for (guint root = 0; root < image->stream->roots->len; root++)
        sum += root_costs(STREAM_ROOT(image->stream, root)).of[VGT_INSTRUCTIONS];
    return sum;
}

bool export_massif(const Export *job, GError **error)
{
    Writer writer = {.job = job};
    if (!find_peak(&writer, error))
        return false;
    const Process *process = writer.peak_image->process;
    if (!job->selection.process && job->model->processes->len > 1)
        document_remark(
            job->document, REMARK_NOTICE,
            "Massif's format holds one process. This is process %u of %u, which has the "
            "highest peak; --process chooses another.",
            process->number, job->model->processes->len);
    fputs("desc: " EXPORTER_NAME "\ncmd: ", job->out);
    put_escaped(job->out, writer.peak_image->command, escapes);
    fputs("\ntime_unit: i\n", job->out);
    for (guint i = 0; i < process->images->len; i++) {
        g_autoptr(Heap) heap = heap_load(job->model, process->images->pdata[i], error);
        if (!heap)
            return false;
        if (heap->allocator_seen)
            write_snapshots(&writer, heap);
        else
            document_remark(job->document, REMARK_NOTICE,
                            "The heap of %s could not be seen, and is left out.",
                            heap->image->command);
        writer.image_start += image_instructions(heap->image);
    }
    return true;
}
