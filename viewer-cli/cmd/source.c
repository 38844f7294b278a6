#include "cmd/source.h"

#include <unistd.h>

#include "cmd/launch.h"
#include "model/printable.h"

static void append_word(GString *words, const char *word)
{
    g_string_append_c(g_string_append(words, word), '\0');
}

static char *describe_recording(const Arguments *arguments)
{
    g_autoptr(GString) words = g_string_new(NULL);
    for (guint i = 0; i < arguments->unknown_options->len; i++)
        append_word(words, arguments->unknown_options->pdata[i]);
    append_word(words, "--");
    for (char **word = arguments->program; *word; word++)
        append_word(words, *word);
    return printable_command(words->str, words->len);
}

static TraceFile *record_to(const Launch *launch, GError **error)
{
    int wait_status;
    if (!launch_recorder(launch, &wait_status, error))
        return NULL;
    if (!g_file_test(launch->trace_path, G_FILE_TEST_EXISTS)) {
        set_error(error, "nothing was recorded, because the program did not start");
        return NULL;
    }
    return trace_file_open(launch->trace_path, error);
}

/* The file is gone by the time this returns; its mapping lives on. */
static TraceFile *record(const Arguments *arguments, bool keep_program_off_stdout, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("vgt-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "trace", NULL);
    Launch launch = {arguments->program, arguments->unknown_options, path, true,
                     keep_program_off_stdout};
    TraceFile *file = record_to(&launch, error);
    unlink(path);
    rmdir(folder);
    return file;
}

bool source_open(Source *source, const Command *command, const Arguments *arguments,
                 bool keep_program_off_stdout, GError **error)
{
    if (arguments->program) {
        if (arguments->operands->len || !arguments->program[0])
            return set_error(
                error, "name either a trace file, or a program after `--`; see `vgt %s --help`",
                command->name);
        *source = (Source){record(arguments, keep_program_off_stdout, error), arguments->program[0],
                           describe_recording(arguments)};
        return source->file != NULL;
    }
    const char *path = arguments_file(arguments, command, error);
    if (!path)
        return false;
    g_autofree char *shown = printable_string(path);
    *source = (Source){trace_file_open(path, error), path, shell_word(shown)};
    return source->file || blame_file(error, path);
}

void source_clear(Source *source)
{
    trace_file_free(source->file);
    g_free(source->subject);
}
