/* Callgrind's format: self costs by instruction, and calls with their inclusive costs.
 *
 * Its readers take a function's inclusive cost to be the sum of the calls to it. That is exact
 * here, because a recursive call carries no cost, and because no two functions have one name. */
#include <inttypes.h>

#include "export/call_sites.h"
#include "export/common.h"
#include "export/places.h"

typedef struct {
    const Export *job;
    const Metric **metrics;
    GArray *sites;
    guint next_site;
    bool *is_namesake;                       /* by function */
    GHashTable *objects, *files, *functions; /* those whose names have been written, to their ids */
    const Function *function;
    const char *file;
    uint64_t address; /* of the previous line of costs */
} Writer;

static const char *home_file(const Writer *writer, const Function *function)
{
    return file_of(source_definition(writer->job->model, function));
}

/* Of the functions with one file and signature, the costliest keeps that name as it is. */
static bool *find_namesakes(const Writer *writer)
{
    const GPtrArray *functions = writer->job->model->symbols->functions;
    guint count = functions->len;
    uint64_t *weights = g_new0(uint64_t, count);
    for (guint i = 0; i < writer->sites->len; i++) {
        const CallSite *site = &g_array_index(writer->sites, CallSite, i);
        weights[site->callee->index] += 1 + site->costs.of[VGT_INSTRUCTIONS];
    }
    bool *is_namesake = g_new0(bool, count);
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint index = 0; index < count; index++) {
        const Function *function = functions->pdata[index];
        if (!weights[index])
            continue;
        char *key =
            g_strconcat(home_file(writer, function), ":", function_signature(function), NULL);
        const Function *owner = g_hash_table_lookup(owners, key);
        bool wins = !owner || weights[index] > weights[owner->index];
        if (owner)
            is_namesake[wins ? owner->index : index] = true;
        g_hash_table_insert(owners, key, (gpointer)(wins ? function : owner));
    }
    g_free(weights);
    return is_namesake;
}

/* A name is spelled out only where its id first appears. Returns whether that is here. */
static bool put_id(const Writer *writer, const char *key, GHashTable *ids, gconstpointer thing)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(ids, thing));
    if (!known)
        g_hash_table_insert(ids, (gpointer)thing, GUINT_TO_POINTER(g_hash_table_size(ids) + 1));
    put_number(writer->job->out, key, known ? known : g_hash_table_size(ids));
    fputs_unlocked(known ? ")\n" : ") ", writer->job->out);
    return !known;
}

static void put_file(const Writer *writer, const char *key, const char *file)
{
    if (put_id(writer, key, writer->files, file))
        fprintf(writer->job->out, "%s\n", file);
}

static void put_object(const Writer *writer, const char *key, const Object *object)
{
    if (put_id(writer, key, writer->objects, object))
        fprintf(writer->job->out, "%s\n", *object->file ? object->file : "???");
}

static void put_function(const Writer *writer, const char *key, const Function *function)
{
    FILE *out = writer->job->out;
    if (!put_id(writer, key, writer->functions, function))
        return;
    fputs(function_signature(function), out);
    if (writer->is_namesake[function->index])
        fprintf(out, " [%s+0x%" PRIx64 "]", function->object->name, function->offset);
    fputc('\n', out);
}

static void move_to(Writer *writer, const Function *function, const char *file)
{
    if (function != writer->function) {
        putc_unlocked('\n', writer->job->out);
        put_object(writer, "ob=(", function->object);
        writer->file = home_file(writer, function);
        put_file(writer, "fl=(", writer->file);
        put_function(writer, "fn=(", function);
        writer->function = function;
        writer->address = UINT64_MAX;
    }
    if (file != writer->file)
        put_file(writer, file == home_file(writer, function) ? "fe=(" : "fi=(", file);
    writer->file = file;
}

/* Zeros at the end are left out. */
static void put_costs(const Writer *writer, const VgtCosts *costs)
{
    int zeros = 0;
    for (const Metric **metric = writer->metrics; *metric; metric++) {
        uint64_t value = metric_value(*metric, costs);
        if (!value && metric != writer->metrics) {
            zeros++;
            continue;
        }
        for (; zeros > 0; zeros--)
            put_number(writer->job->out, " ", 0);
        put_number(writer->job->out, " ", value);
    }
    putc_unlocked('\n', writer->job->out);
}

static void put_place(Writer *writer, uint64_t address, const Location *location,
                      const VgtCosts *costs)
{
    FILE *out = writer->job->out;
    if (address >= writer->address)
        put_number(out, "+", address - writer->address);
    else
        fprintf(out, "0x%" PRIx64, address);
    writer->address = address;
    put_number(out, " ", location ? location->line : 0);
    put_costs(writer, costs);
}

/* A call from inlined code stands on the line of the real function that this code replaces, or
 * callgrind_annotate would count it once more under the other file. */
static void write_site(Writer *writer, const CallSite *site)
{
    const Model *model = writer->job->model;
    const Location *location = source_locate(model, site->caller, site->address);
    while (location && location->inlined_at)
        location = location->inlined_at;
    const char *file = home_file(writer, site->caller);
    move_to(writer, site->caller, file);
    const Location *target = source_definition(model, site->callee);
    if (site->callee->object != site->caller->object)
        put_object(writer, "cob=(", site->callee->object);
    if (file_of(target) != file)
        put_file(writer, "cfi=(", file_of(target));
    put_function(writer, "cfn=(", site->callee);
    /* A call that began outside the selection has no count, and readers take 0 for no call. */
    fprintf(writer->job->out, "calls=%" PRIu64 " 0x%" PRIx64 " %u\n", MAX(site->calls, 1),
            site->callee->offset, target ? target->line : 0);
    /* Readers disagree on whether the position of a call is the base of the next one. */
    writer->address = UINT64_MAX;
    put_place(writer, site->address, file_of(location) == file ? location : NULL, &site->costs);
    writer->address = UINT64_MAX;
}

static void write_sites_before(Writer *writer, guint function_index)
{
    for (; writer->next_site < writer->sites->len; writer->next_site++) {
        const CallSite *site = &g_array_index(writer->sites, CallSite, writer->next_site);
        if (site->caller->index >= function_index)
            break;
        write_site(writer, site);
    }
}

static void write_place(const Place *place, void *data)
{
    Writer *writer = data;
    write_sites_before(writer, place->function->index);
    move_to(writer, place->function,
            place->location ? file_of(place->location) : home_file(writer, place->function));
    put_place(writer, place->address, place->location, &place->costs);
}

static void write_head(const Writer *writer)
{
    FILE *out = writer->job->out;
    fputs("# callgrind format\nversion: 1\ncreator: " EXPORTER_NAME "\n", out);
    put_description(writer->job);
    fputs("positions: instr line\n", out);
    for (const Metric **metric = writer->metrics; *metric; metric++)
        fprintf(out, "event: %s : %s\n", (*metric)->name, (*metric)->noun);
    put_event_names(out, writer->metrics);
}

bool export_callgrind(const Export *job, GError **error G_GNUC_UNUSED)
{
    g_autofree const Metric **chosen = export_metrics(job);
    g_autoptr(GArray) sites = call_sites_find(job);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL),
                          files = g_hash_table_new(NULL, NULL),
                          functions = g_hash_table_new(NULL, NULL);
    Writer writer = {.job = job,
                     .metrics = chosen,
                     .sites = sites,
                     .objects = objects,
                     .files = files,
                     .functions = functions};
    writer.is_namesake = find_namesakes(&writer);
    write_head(&writer);
    VgtCosts total = place_walk(job, write_place, &writer);
    write_sites_before(&writer, G_MAXUINT);
    fputs("\ntotals:", job->out);
    put_costs(&writer, &total);
    g_free(writer.is_namesake);
    return true;
}
