#include "cmd/options.h"

#include <inttypes.h>

#include "cmd/terminal.h"
#include "model/printable.h"
#include "output/fit.h"

enum {
    HELP_COLUMN = 26
};

void arguments_clear(Arguments *arguments)
{
    g_clear_pointer(&arguments->operands, g_ptr_array_unref);
    g_clear_pointer(&arguments->unknown_options, g_ptr_array_unref);
}

/* Whether `word` is like -n5, which GLib only takes as two words. */
static bool has_attached_value(const char *word, const GOptionEntry *const *tables)
{
    if (word[0] != '-' || !word[1] || !word[2])
        return false;
    for (; *tables; tables++)
        for (const GOptionEntry *option = *tables; option->long_name; option++)
            if (option->short_name == word[1])
                return option->arg != G_OPTION_ARG_NONE;
    return false;
}

bool arguments_parse(Arguments *arguments, char **words, const GOptionEntry *const *tables,
                     GError **error)
{
    *arguments = (Arguments){.operands = g_ptr_array_new_with_free_func(g_free),
                             .unknown_options = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "vgt");
    for (; *words && !g_str_equal(*words, "--"); words++) {
        if (has_attached_value(*words, tables))
            g_strv_builder_add_many(builder, (char[]){'-', (*words)[1], '\0'}, *words + 2, NULL);
        else
            g_strv_builder_add(builder, *words);
    }
    arguments->program = *words ? words + 1 : NULL;

    /* GLib's own help depends on the locale, and exits without checking its writes. */
    gboolean wants_help = FALSE;
    const GOptionEntry help[] = {FLAG_OPTION("help", 'h', &wants_help, NULL), {0}};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, help, NULL);
    for (; *tables; tables++)
        g_option_context_add_main_entries(context, *tables, NULL);
    g_auto(GStrv) rest = g_strv_builder_end(builder);
    if (!g_option_context_parse_strv(context, &rest, error))
        return false;
    arguments->wants_help = wants_help;
    for (char **word = rest + 1; *word; word++)
        g_ptr_array_add(**word == '-' ? arguments->unknown_options : arguments->operands,
                        g_strdup(*word));
    return true;
}

bool arguments_read(Arguments *arguments, const Command *command, char **words,
                    const GOptionEntry *const *tables, int *status)
{
    GError *error = NULL;
    if (!arguments_parse(arguments, words, tables, &error))
        *status = command_fail(error);
    else if (arguments->wants_help)
        *status = print_help(command, tables);
    else
        return true;
    return false;
}

bool arguments_are_known(const Arguments *arguments, const Command *command, GError **error)
{
    if (!arguments->unknown_options->len)
        return true;
    g_autofree char *shown = printable_string(arguments->unknown_options->pdata[0]);
    return set_error(error, "unknown option '%s'; see `vgt %s --help`", shown, command->name);
}

const char *arguments_file(const Arguments *arguments, const Command *command, GError **error)
{
    if (!arguments_are_known(arguments, command, error))
        return NULL;
    if (arguments->operands->len != 1 || arguments->program) {
        set_error(error, "name one trace file; see `vgt %s --help`", command->name);
        return NULL;
    }
    return arguments->operands->pdata[0];
}

static void print_option(const GOptionEntry *option, unsigned width)
{
    int column = option->short_name ? printf("  -%c, ", option->short_name) : printf("      ");
    column += printf("--%s", option->long_name);
    if (option->arg_description)
        column += printf("=%s", option->arg_description);
    column += printf("%*s", MAX(HELP_COLUMN - column, 1), "");
    write_wrapped(stdout, option->description, column, HELP_COLUMN, width);
    putchar('\n');
}

int print_help(const Command *command, const GOptionEntry *const *tables)
{
    unsigned width = terminal_style().width;
    g_auto(GStrv) forms = g_strsplit(command->usage, "\n", 0);
    for (char **form = forms; *form; form++)
        printf("%s vgt %s %s\n", form == forms ? "Usage:" : "      ", command->name, *form);
    putchar('\n');
    write_wrapped(stdout, command->description, 0, 0, width);
    printf("\n%s", *tables ? "\nOptions:\n" : "");
    for (; *tables; tables++)
        for (const GOptionEntry *option = *tables; option->long_name; option++)
            if (!(option->flags & G_OPTION_FLAG_HIDDEN))
                print_option(option, width);
    printf("\nExamples:\n%s", command->examples);
    return command_finish();
}

bool parse_number(const char *option, const char *text, uint64_t lowest, uint64_t highest,
                  uint64_t *number, GError **error)
{
    if (!text)
        return true;
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, ",", "", 0);
    if (g_ascii_string_to_unsigned(digits->str, 10, lowest, highest, number, NULL))
        return true;
    g_autofree char *shown = printable_string(text);
    g_autofree char *end =
        highest < G_MAXINT ? g_strdup_printf("to %" PRIu64, highest) : g_strdup("up");
    return set_error(error, "%s takes a whole number from %" PRIu64 " %s, not '%s'", option, lowest,
                     end, shown);
}

bool parse_rows(const char *text, guint *rows, GError **error)
{
    uint64_t number = *rows;
    bool good = parse_number("--rows", text, 0, G_MAXINT, &number, error);
    *rows = number;
    return good;
}

bool parse_share(const char *option, const char *text, double *share, GError **error)
{
    char *end;
    *share = g_ascii_strtod(text, &end) / 100;
    if (end != text && (!*end || g_str_equal(end, "%")) && *share >= 0 && *share <= 1)
        return true;
    g_autofree char *shown = printable_string(text);
    return set_error(error, "%s takes a percentage from 0 to 100, not '%s'", option, shown);
}

const void *find_choice(const char *option, const char *text, const void *table, size_t rows,
                        size_t row_bytes, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < rows; i++) {
        const char *const *row = (const void *)((const char *)table + i * row_bytes);
        if (!text || g_str_equal(*row, text))
            return row;
        g_string_append_printf(known, "%s%s", i == 0 ? "" : i + 1 < rows ? ", " : " or ", *row);
    }
    g_autofree char *shown = printable_string(text);
    set_error(error, "%s takes %s, not '%s'", option, known->str, shown);
    return NULL;
}
