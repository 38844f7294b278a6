/* Parses a subcommand's options, and explains them. */
#ifndef VGT_CMD_OPTIONS_H
#define VGT_CMD_OPTIONS_H

#include <stdint.h>

#include "cmd/command.h"

/* An option whose value is kept as the bytes that were typed, whatever the locale. */
#define TEXT_OPTION(name, letter, variable, placeholder, help)              \
    {                                                                       \
        name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, placeholder \
    }
#define FLAG_OPTION(name, letter, variable, help)                \
    {                                                            \
        name, letter, 0, G_OPTION_ARG_NONE, variable, help, NULL \
    }

/* A former name of a TEXT_OPTION, which still works but is not shown. */
#define FORMER_OPTION(name, variable)                                              \
    {                                                                              \
        name, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, variable, NULL, NULL \
    }

/* One that may be given several times. */
#define LIST_OPTION(name, letter, variable, placeholder, help)                    \
    {                                                                             \
        name, letter, 0, G_OPTION_ARG_FILENAME_ARRAY, variable, help, placeholder \
    }

/* Options that several commands have, each with its own variable. */
#define ROWS_OPTION(variable, what) \
    TEXT_OPTION("rows", 'n', variable, "N", "show N " what ", or all for 0")
#define OUTPUT_OPTION(variable) \
    TEXT_OPTION("output", 'o', variable, "FILE", "write to FILE rather than standard output")
#define SOURCE_MAP_OPTION(variable)                                                               \
    LIST_OPTION("source-map", 0, variable, "OLD=NEW|FOLDER",                                      \
                "find moved files: replace OLD at the start of their paths by NEW, or seek them " \
                "in FOLDER")

typedef struct {
    bool wants_help;
    GPtrArray *operands;
    GPtrArray *unknown_options;
    char **program; /* what follows `--`, or NULL */
} Arguments;

void arguments_clear(Arguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

/* `tables` ends with NULL. */
bool arguments_parse(Arguments *arguments, char **words, const GOptionEntry *const *tables,
                     GError **error);

/* The same, but also answers --help and prints errors. If it did either, it returns false and sets
 * the exit status. */
bool arguments_read(Arguments *arguments, const Command *command, char **words,
                    const GOptionEntry *const *tables, int *status);

/* Fails if there is an unknown option. */
bool arguments_are_known(const Arguments *arguments, const Command *command, GError **error);

/* The one operand of a command that reads a trace and starts no program, or NULL. */
const char *arguments_file(const Arguments *arguments, const Command *command, GError **error);

/* Returns the exit status. */
int print_help(const Command *command, const GOptionEntry *const *tables);

/* Leaves `number` alone if `text` is NULL. Accepts the commas that vgt prints. */
bool parse_number(const char *option, const char *text, uint64_t lowest, uint64_t highest,
                  uint64_t *number, GError **error);

/* For ROWS_OPTION. Leaves `rows` alone if `text` is NULL. */
bool parse_rows(const char *text, guint *rows, GError **error);

/* A percentage, with or without its sign, as a share from 0 to 1. */
bool parse_share(const char *option, const char *text, double *share, GError **error);

/* Finds `text` in a table whose rows start with a name; NULL finds the first row. */
#define parse_choice(option, text, table, error) \
    find_choice(option, text, table, G_N_ELEMENTS(table), sizeof *(table), error)
const void *find_choice(const char *option, const char *text, const void *table, size_t rows,
                        size_t row_bytes, GError **error);

#endif
