/* A trial costs time for each record, so the traces are first cut down to what makes them differ.
 */
#include <unistd.h>

#include "trace/costs.h"
#include "trial.h"

enum {
    ONE_ACCESS_IN = 16,
    SAMPLE_RECORDS_PER_CHUNK = 1000
};

static GArray *originals;
static GStringChunk *kept_bytes;
static char *sample_path;

/* By id: the cost of each function that loses its instructions, and the runs that went with them.
 */
typedef struct {
    GHashTable *lumps, *lost_runs;
    guint accesses;
} Thinning;

static VgtCosts *lump_of(const Thinning *thinning, uint64_t function)
{
    return g_hash_table_lookup(thinning->lumps, GSIZE_TO_POINTER(function));
}

static bool is_system_code(const VgtRecord *function)
{
    VgtBytes name = function->function.name;
    return name.size < 2 || (name.data[0] == '_' && name.data[1] != 'Z');
}

static bool absorb_run_count(const Thinning *thinning, const VgtRecord *count)
{
    const VgtRecord *run =
        g_hash_table_lookup(thinning->lost_runs, GSIZE_TO_POINTER(count->run_count.run));
    for (size_t at = 0; run && at < run->run.instructions.size; at += VGT_RUN_ENTRY_BYTES) {
        VgtCosts costs = {0};
        costs_set_run_entry(&costs, run->run.instructions.data + at, count->run_count.count);
        costs_add(lump_of(thinning, run->run.function), &costs);
    }
    return run != NULL;
}

/* True if the record is to be left out. */
static bool absorb(Thinning *thinning, VgtRecord *record)
{
    VgtCosts *lump;
    switch (record->kind) {
    case VGT_RECORD_FUNCTION:
        if (is_system_code(record))
            g_hash_table_insert(thinning->lumps, GSIZE_TO_POINTER(record->function.id),
                                g_new0(VgtCosts, 1));
        return false;
    case VGT_RECORD_RUN:
        return lump_of(thinning, record->run.function) &&
               g_hash_table_insert(thinning->lost_runs, GSIZE_TO_POINTER(record->run.id), record);
    case VGT_RECORD_RUN_COUNT:
        return absorb_run_count(thinning, record);
    case VGT_RECORD_INSTRUCTION_COST:
        lump = lump_of(thinning, record->instruction_cost.function);
        if (lump)
            costs_add(lump, &record->instruction_cost.costs);
        return lump != NULL;
    case VGT_RECORD_DATA_ACCESS:
        return lump_of(thinning, record->data_access.function) &&
               thinning->accesses++ % ONE_ACCESS_IN;
    default:
        return false;
    }
}

static void put_lumps(const Thinning *thinning, GArray *records)
{
    GHashTableIter lumps;
    g_hash_table_iter_init(&lumps, thinning->lumps);
    for (gpointer function, lump; g_hash_table_iter_next(&lumps, &function, &lump);) {
        VgtRecord record = RECORD(INSTRUCTION_COST, instruction_cost, GPOINTER_TO_SIZE(function), 0,
                                  *(VgtCosts *)lump);
        if (!costs_are_zero(lump))
            g_array_append_val(records, record);
        *(VgtCosts *)lump = (VgtCosts){0};
    }
}

static GArray *thinned(const GArray *records)
{
    g_autoptr(GHashTable) lumps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) lost_runs = g_hash_table_new(NULL, NULL);
    Thinning thinning = {lumps, lost_runs, 0};
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(VgtRecord));
    for (guint i = 0; i < records->len; i++) {
        VgtRecord *record = &g_array_index(records, VgtRecord, i);
        if (record->kind == VGT_RECORD_CHECKPOINT)
            put_lumps(&thinning, kept);
        if (!absorb(&thinning, record))
            g_array_append_vals(kept, record, 1);
    }
    return kept;
}

static void add_original(const char *path, bool unpack)
{
    GError *error = NULL;
    g_autoptr(TraceFile) file = trace_file_open(path, &error);
    g_assert_no_error(error);
    Original original = {g_strdup(path), run_decode(file, unpack, kept_bytes), g_ptr_array_new(),
                         0};
    for (guint i = 0; i < original.run->len; i++) {
        GArray *records = thinned(((Script *)original.run->pdata[i])->records);
        g_ptr_array_add(original.intact, records);
        original.record_count += records->len;
    }
    g_array_append_val(originals, original);
}

void originals_add(const char *path)
{
    add_original(path, false);
}

static void remove_sample(void)
{
    unlink(sample_path);
}

void originals_load(void)
{
    originals = g_array_new(FALSE, FALSE, sizeof(Original));
    kept_bytes = g_string_chunk_new(1 << 10);
    g_autoptr(GPtrArray) run = sample_run();
    g_autoptr(GBytes) sample = run_encode(run, SAMPLE_RECORDS_PER_CHUNK);
    sample_path = scratch_file_new();
    scratch_file_fill(sample_path, sample);
    g_assert_cmpint(atexit(remove_sample), ==, 0);

    /* The first has something for each view. */
    add_original(FIXTURES "/v1-static.vgt", false);
    add_original(FIXTURES "/v1-static.vgt", true);
    add_original(FIXTURES "/v1-open.vgt", false);
    add_original(sample_path, false);
    add_original(FIXTURES "/v1.vgt", false);
}

guint originals_count(void)
{
    return originals->len;
}

const Original *original_at(guint index)
{
    return &g_array_index(originals, Original, index % originals->len);
}

const Original *original_restored(guint index)
{
    const Original *original = original_at(index);
    for (guint i = 0; i < original->run->len; i++) {
        const GArray *intact = original->intact->pdata[i];
        GArray *records = ((Script *)original->run->pdata[i])->records;
        g_array_append_vals(g_array_set_size(records, 0), intact->data, intact->len);
    }
    return original;
}
