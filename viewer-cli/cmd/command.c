#include "cmd/command.h"

#include "cmd/progress.h"
#include "cmd/view.h"
#include "model/printable.h"

int command_run(const Command *command, char **arguments)
{
    return (command->view ? view_run : command->run)(command, arguments);
}

int command_fail(GError *error)
{
    progress_stop();
    fprintf(stderr, "vgt: %s\n", error->message);
    g_error_free(error);
    return STATUS_CANNOT_JUDGE;
}

bool blame_file(GError **error, const char *path)
{
    g_autofree char *shown = printable_string(path);
    g_prefix_error(error, "%s: ", shown);
    return false;
}

bool close_output(FILE *out, GError **error)
{
    bool written = !ferror(out);
    written &= fclose(out) == 0;
    return written || set_errno_error(error, "cannot write the output");
}

int command_finish(void)
{
    GError *error = NULL;
    return close_output(stdout, &error) ? STATUS_FINE : command_fail(error);
}
