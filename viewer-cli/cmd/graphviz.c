#include "cmd/graphviz.h"

#include <sys/wait.h>
#include <unistd.h>

#include "cmd/capture.h"
#include "cmd/command.h"
#include "cmd/destination.h"
#include "export/dot.h"
#include "model/printable.h"

static bool write_source(const Diagram *diagram, const char *path, GError **error)
{
    FILE *out = destination_open(path, error);
    if (!out)
        return false;
    write_dot(diagram, out);
    return destination_close(out, path, true, error);
}

static bool do_without_dot(const Diagram *diagram, const char *format, const char *path,
                           GError **error)
{
    g_autofree char *source = path ? g_strconcat(path, ".dot", NULL) : NULL;
    if (!write_source(diagram, source, error))
        return false;
    g_autofree char *shown = printable_string(source ? source : "standard output");
    return set_error(error,
                     "%s needs the program `dot`; install Graphviz (Debian: apt install graphviz). "
                     "The graph was written as DOT to %s",
                     format, shown);
}

/* Returns the descriptor of a file that holds the graph as DOT, or -1. */
static int stage_source(const Diagram *diagram, GError **error)
{
    int descriptor = capture_open(error);
    if (descriptor < 0)
        return -1;
    FILE *file = fdopen(dup(descriptor), "w");
    if (file)
        write_dot(diagram, file);
    if (file ? close_output(file, error) : set_errno_error(error, "cannot write the graph")) {
        lseek(descriptor, 0, SEEK_SET);
        return descriptor;
    }
    close(descriptor);
    return -1;
}

static bool run_dot(const char *program, const char *format, int input, int output, GError **error)
{
    const char *words[] = {program, "-T", format, NULL};
    GPid child;
    int status = -1;
    if (!g_spawn_async_with_fds(NULL, (char **)words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                &child, input, output, -1, error))
        return false;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status == 0 ||
           set_error(error, "`dot` could not draw the graph; --to=dot writes its input");
}

/* dot does not notice a full disk, so the picture passes through a file of ours. */
static bool draw(const char *program, const char *format, int input, const char *path,
                 GError **error)
{
    int picture = capture_open(error);
    FILE *out = picture >= 0 && run_dot(program, format, input, picture, error)
                    ? destination_open(path, error)
                    : NULL;
    capture_close(picture, NULL, out);
    return out && destination_close(out, path, true, error);
}

bool graphviz_write(const Diagram *diagram, const char *format, const char *path, GError **error)
{
    if (g_str_equal(format, "dot"))
        return write_source(diagram, path, error);
    g_autofree char *program = g_find_program_in_path("dot");
    if (!program)
        return do_without_dot(diagram, format, path, error);
    int input = stage_source(diagram, error);
    if (input < 0)
        return false;
    bool drawn = draw(program, format, input, path, error);
    close(input);
    return drawn;
}
