#include "cmd/source.h"

#include <string.h>
#include <unistd.h>

#include "cmd/request.h"
#include "debug/regular_file.h"
#include "model/printable.h"

static void append_word(GString *words, const char *word)
{
    g_string_append_c(g_string_append(words, word), '\0');
}

char *file_as_word(const char *path)
{
    return printable_word(path, strlen(path));
}

char *source_subject(const Arguments *arguments)
{
    if (!arguments->program)
        return file_as_word(arguments->operands->pdata[0]);
    g_autoptr(GString) words = g_string_new(NULL);
    for (guint i = 0; i < arguments->unknown_options->len; i++)
        append_word(words, arguments->unknown_options->pdata[i]);
    append_word(words, "--");
    for (char **word = arguments->program; *word; word++)
        append_word(words, *word);
    return printable_command(words->str, words->len);
}

static TraceFile *record_to(const Launch *launch, LaunchOutcome *outcome, GError **error)
{
    if (!launch_recorder(launch, outcome, error))
        return NULL;
    if (!g_file_test(launch->trace_path, G_FILE_TEST_EXISTS)) {
        set_error(error, "nothing was recorded, because the program did not start");
        return NULL;
    }
    return trace_file_open(launch->trace_path, error);
}

TraceFile *record_temporarily(Launch launch, LaunchOutcome *outcome, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("vgt-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "trace", NULL);
    launch.trace_path = path;
    launch.quiet = true;
    TraceFile *file = record_to(&launch, outcome, error);
    unlink(path);
    rmdir(folder);
    return file;
}

/* The commonest slip is to leave out the `--` before a program. */
static bool refuse_file(const Command *command, const char *path, GError **error)
{
    g_autofree char *program = g_find_program_in_path(path);
    if (program && !regular_file_starts_with(path, VGT_FILE_MAGIC)) {
        g_autofree char *word = file_as_word(path);
        g_autoptr(GError) cause = g_steal_pointer(error);
        set_error(error, "%s; to record the program, run `vgt %s -- %s`", cause->message,
                  command->name, word);
    }
    return blame_file(error, path);
}

bool source_open(Source *source, const Command *command, const Arguments *arguments,
                 bool keep_program_off_stdout, GError **error)
{
    if (arguments->program) {
        if (arguments->operands->len || !arguments->program[0])
            return set_error(
                error, "name either a trace file, or a program after `--`; see `vgt %s --help`",
                command->name);
        if (!refuse_shared_options(command, arguments, error))
            return false;
        static const int off_stdout[] = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};
        Launch launch = {.program = arguments->program,
                         .options = arguments->unknown_options,
                         .streams = keep_program_off_stdout ? off_stdout : NULL};
        *source = (Source){record_temporarily(launch, &(LaunchOutcome){0}, error),
                           arguments->program[0], source_subject(arguments)};
        return source->file != NULL;
    }
    const char *path = arguments_file(arguments, command, error);
    if (!path)
        return false;
    *source = (Source){trace_file_open(path, error), path, source_subject(arguments)};
    return source->file || refuse_file(command, path, error);
}

void source_clear(Source *source)
{
    trace_file_free(source->file);
    g_free(source->subject);
}
