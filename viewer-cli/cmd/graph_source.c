#include "cmd/graph_source.h"

#include <elf.h>

#include "analysis/find_function.h"
#include "analysis/signatures/from_elf.h"
#include "analysis/signatures/from_trace.h"
#include "cmd/progress.h"
#include "cmd/source.h"
#include "debug/regular_file.h"
#include "model/printable.h"

static struct {
    char **rules, **libraries;
    char *threshold, *count;
} given;

const GOptionEntry graph_options[] = {
    LIST_OPTION("rules", 0, &given.rules, "FILE",
                "read this XML file of rules, thresholds and overrides"),
    LIST_OPTION("signatures", 0, &given.libraries, "FILE",
                "stop at the entry points of a library whose signatures were saved in FILE"),
    TEXT_OPTION("site-threshold", 0, &given.threshold, "SITES",
                "the distinct sites from which a function is high (5): N, or allocs=N,locks=N,"
                "syscalls=N"),
    TEXT_OPTION("count", 0, &given.count, "WORK",
                "also count once (one-time work), failing (paths that throw or abort), allocator "
                "(its own locks and syscalls), or all"),
    {0},
};

static bool parse_threshold(Rules *rules, char *item, GError **error)
{
    static const struct {
        const char *name;
    } names[CLASSED_DIMENSIONS] = {{"allocs"}, {"locks"}, {"syscalls"}};
    char *equals = strchr(item, '=');
    if (equals)
        *equals = '\0';
    const void *named = equals ? parse_choice("--site-threshold", item, names, error) : NULL;
    uint64_t sites;
    if ((equals && !named) ||
        !parse_number("--site-threshold", equals ? equals + 1 : item, 1, MAX_SITES, &sites, error))
        return false;
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++)
        if (!named || named == &names[dimension])
            rules->thresholds[dimension] = sites;
    return true;
}

static bool parse_counted(unsigned *set_aside, const char *item, GError **error)
{
    static const struct Work {
        const char *name;
        unsigned facts;
    } kinds[] = {{"once", EDGE_ONCE},
                 {"failing", EDGE_FAILING},
                 {"allocator", EDGE_TO_ALLOCATOR},
                 {"all", EDGES_SET_ASIDE}};
    const struct Work *kind = parse_choice("--count", item, kinds, error);
    if (kind)
        *set_aside &= ~kind->facts;
    return kind != NULL;
}

bool graph_source_prepare(GraphSource *source, GError **error)
{
    *source = (GraphSource){.rules = rules_new(),
                            .set_aside = EDGES_SET_ASIDE,
                            .models = g_ptr_array_new_with_free_func((GDestroyNotify)model_free)};
    bool good = true;
    for (char **path = given.rules; good && path && *path; path++)
        good = rules_add_file(source->rules, *path, error);
    for (char **path = given.libraries; good && path && *path; path++)
        good = rules_add_library(source->rules, *path, error);
    g_auto(GStrv) thresholds = g_strsplit(given.threshold ?: "", ",", 0);
    for (char **item = thresholds; good && *item; item++)
        good = parse_threshold(source->rules, *item, error);
    g_auto(GStrv) counted = g_strsplit(given.count ?: "", ",", 0);
    for (char **item = counted; good && *item; item++)
        good = parse_counted(&source->set_aside, *item, error);
    return good;
}

/* Takes over `file`. */
static bool add_model(GraphSource *source, TraceFile *file, GError **error)
{
    /* What sealing would have found out about guards needs the counts of instructions. */
    TraceDetail detail =
        trace_file_is_sealed(file) ? TRACE_DETAIL_PATH_COSTS : TRACE_DETAIL_INSTRUCTION_COSTS;
    progress_start("reading the trace");
    Model *model = model_load(file, detail, error);
    if (!model)
        return false;
    g_ptr_array_add(source->models, model);
    return !model->is_baseline ||
           set_error(error, "this is a baseline, which lacks what signatures need; use its trace");
}

static bool read_operands(GraphSource *source, const Arguments *arguments, GPtrArray *elf_paths,
                          GError **error)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (guint i = 0; i < arguments->operands->len; i++) {
        char *path = arguments->operands->pdata[i];
        g_string_append_len(words, path, strlen(path) + 1);
        if (regular_file_starts_with(path, ELFMAG)) {
            g_ptr_array_add(elf_paths, path);
            continue;
        }
        TraceFile *file = trace_file_open(path, error);
        if (!file || !add_model(source, file, error))
            return blame_file(error, path);
    }
    source->subject = printable_command(words->str, words->len);
    return true;
}

static bool record_program(GraphSource *source, const Command *command, const Arguments *arguments,
                           const Request *request, GError **error)
{
    g_auto(Source) recorded = {0};
    if (!source_open(&recorded, command, arguments, request->stdout_is_for_programs, error))
        return false;
    source->subject = g_steal_pointer(&recorded.subject);
    return add_model(source, g_steal_pointer(&recorded.file), error);
}

static bool add_run(CostGraph *graph, const Model *model, Selection selection, GError **error)
{
    bool added = selection_resolve(&selection, model, error) &&
                 selection_check(&selection, model, error) &&
                 cost_graph_add_trace(graph, model, &selection, error);
    g_free((gpointer)selection.within_functions);
    return added;
}

bool graph_source_open(GraphSource *source, const Command *command, const Arguments *arguments,
                       const Request *request, GError **error)
{
    g_autoptr(GPtrArray) elf_paths = g_ptr_array_new();
    if (!arguments->program && !arguments->operands->len)
        return set_error(error,
                         "name a trace, an ELF file, or a program after `--`; see `vgt %s --help`",
                         command->name);
    if (arguments->program ? !record_program(source, command, arguments, request, error)
                           : !arguments_are_known(arguments, command, error) ||
                                 !read_operands(source, arguments, elf_paths, error))
        return false;
    g_autofree char *narrowed = selection_describe(&request->selection);
    if (elf_paths->len && *narrowed)
        return set_error(error,
                         "an ELF file has no processes, threads, phases or regions to select");
    source->graph = cost_graph_new(source->rules, source->set_aside);
    source->elf_files = elf_paths->len;
    for (guint i = 0; i < elf_paths->len; i++) {
        progress_start("reading the code");
        if (!cost_graph_add_elf(source->graph, elf_paths->pdata[i], source->models, error))
            return blame_file(error, elf_paths->pdata[i]);
    }
    for (guint i = 0; !elf_paths->len && i < source->models->len; i++)
        if (!add_run(source->graph, source->models->pdata[i], request->selection, error))
            return false;
    return true;
}

int graph_source_show(const GraphSource *source, const Request *request, Document *document)
{
    document_set_subject(document, g_strdup(source->subject));
    int status = request_show(request, document);
    document_free(document);
    return status;
}

void graph_source_clear(GraphSource *source)
{
    cost_graph_free(source->graph);
    g_clear_pointer(&source->models, g_ptr_array_unref);
    rules_free(source->rules);
    g_free(source->subject);
}
