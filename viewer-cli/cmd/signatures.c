#include "analysis/signatures/views.h"
#include "cmd/destination.h"
#include "cmd/graph_source.h"
#include "rules/library_file.h"

enum {
    DEFAULT_ROWS = 20
};

static struct {
    char *in, *class, *rows, *save;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("in", 0, &given.in, "PATTERN",
                "only the functions that match; * stands for anything"),
    TEXT_OPTION("class", 0, &given.class, "CLASS", "only those that are low, medium or high"),
    ROWS_OPTION(&given.rows, "rows of text (20)"),
    TEXT_OPTION("save", 0, &given.save, "FILE",
                "also write the signatures of a library's entry points to FILE, for --signatures"),
    {0},
};

static bool save(const GraphSource *source, GError **error)
{
    if (source->elf_files != 1)
        return set_error(error, "--save needs the ELF file of one library");
    g_autoptr(DescribedLibrary) library = describe_library(source->graph);
    if (!g_hash_table_size(library->entries))
        return set_error(error, "the file exports no functions, so there is nothing to save");
    if (!destination_check(&given.save, false, error))
        return false;
    if (!given.save)
        return set_error(error, "--save takes a file, since the view goes to standard output");
    FILE *out = destination_open(given.save, error);
    if (!out)
        return false;
    library_file_write(library, out);
    return destination_close(out, given.save, true, error);
}

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    const GOptionEntry *const tables[] = {options,        graph_options, selection_entries,
                                          format_options, name_options,  NULL};
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, tables, &status))
        return status;
    Request request;
    guint rows = DEFAULT_ROWS;
    Class class = CLASS_COUNT;
    g_auto(GraphSource) source = {0};
    if (!request_parse(&request, NULL, &error) || !parse_rows(given.rows, &rows, &error) ||
        (given.class && !class_find(given.class, &class, &error)) ||
        !graph_source_prepare(&source, &error) ||
        !graph_source_open(&source, command, &arguments, &request, &error) ||
        (given.save && !save(&source, &error)))
        return command_fail(error);
    g_autoptr(Pattern) pattern = given.in ? pattern_new(given.in) : NULL;
    Document *document =
        analyse_signatures(source.graph, &(SignaturesQuery){pattern, class, rows}, &error);
    return document ? graph_source_show(&source, &request, document) : command_fail(error);
}

const Command signatures_command = {
    .name = "signatures",
    .summary = "which functions allocate, lock or make syscalls, and how much",
    .usage = GRAPH_USAGE,
    .description =
        "Gives each function a complexity for allocation, locks and syscalls, over all that it "
        "calls, and a class: low for none, or only the block that it returns; medium for fewer "
        "than five sites; high for the rest. Traces give what happened, and an ELF file what "
        "could.",
    .examples = "  vgt signatures run.vgt --phase=main\n"
                "  vgt signatures ./program --in='Parser::*'\n"
                "  vgt signatures ./program run.vgt\n"
                "  vgt signatures libfoo.so --save=libfoo.xml\n",
    .run = run,
};
