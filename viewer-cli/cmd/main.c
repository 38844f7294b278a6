/* vgt records programs with the vgtimeline tool and shows their traces. README.md leads to its
 * manual. */
#include "config.h"

#include "cmd/command.h"
#include "format/chunk.h"
#include "model/printable.h"

static const Command *const commands[] = {
    &record_command,   &report_command,   &top_command,        &tree_command,    &events_command,
    &startup_command,  &annotate_command, &stacks_command,     &regions_command, &heap_command,
    &memory_command,   &sharing_command,  &signatures_command, &check_command,   &diff_command,
    &baseline_command, &repeat_command,   &html_command,       &graph_command,   &export_command,
    &seal_command,     &dump_command,
};

static void print_overview(FILE *out)
{
    fputs("Usage: vgt COMMAND [OPTION...] FILE\n"
          "       vgt COMMAND [OPTION...] -- PROGRAM ARG...\n\n"
          "Counts exactly where a program's work goes, from the loader to its exit.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  vgt report -- ls -l\n"
          "  vgt record -o run.vgt -- ./program && vgt tree run.vgt\n\n"
          "`vgt COMMAND --help` says more, and `vgt --version` which version this is.\n",
          out);
}

static int run_command(const char *name, char **arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, name))
            return command_run(commands[i], arguments);
    GError *error = NULL;
    g_autofree char *shown = printable_string(name);
    set_error(&error, "there is no command '%s'; `vgt --help` lists them", shown);
    return command_fail(error);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_CANNOT_JUDGE;
    }
    const char *first = argv[1];
    if (g_str_equal(first, "--version")) {
        printf("vgt " PACKAGE_VERSION " (trace format %d)\n", VGT_FORMAT_VERSION);
        return command_finish();
    }
    if (!g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, first))
        return run_command(first, argv + 2);
    if (argc > 2)
        return run_command(argv[2], (char *[]){"--help", NULL});
    print_overview(stdout);
    return command_finish();
}
