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

/* Fails if there is an unknown option. */
bool arguments_are_known(const Arguments *arguments, const Command *command, GError **error);

/* The one operand of a command that reads a trace and starts no program, or NULL. */
const char *arguments_file(const Arguments *arguments, const Command *command, GError **error);

/* Returns the exit status. */
int print_help(const Command *command, const GOptionEntry *const *tables);

/* Leaves `number` alone if `text` is NULL. Accepts the commas that vgt prints. */
bool parse_number(const char *option, const char *text, uint64_t lowest, uint64_t highest,
                  uint64_t *number, GError **error);

/* A percentage, with or without its sign, as a share from 0 to 1. */
bool parse_share(const char *option, const char *text, double *share, GError **error);

/* Finds `text` in a table whose rows start with a name; NULL finds the first row. */
#define parse_choice(option, text, table, error) \
    find_choice(option, text, table, G_N_ELEMENTS(table), sizeof *(table), error)
const void *find_choice(const char *option, const char *text, const void *table, size_t rows,
                        size_t row_bytes, GError **error);

#endif
