#include "cmd/destination.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/progress.h"
#include "debug/regular_file.h"
#include "format/chunk.h"

static bool is_plain_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool cannot_create(const char *path, GError **error)
{
    set_errno_error(error, "cannot create");
    return blame_file(error, path);
}

bool destination_check_place(char **path, bool is_binary, GError **error)
{
    if (g_strcmp0(*path, "-") == 0)
        g_clear_pointer(path, g_free);
    if (!*path)
        return !is_binary || !isatty(STDOUT_FILENO) ||
               set_error(error, "the output is not text; name a file with -o");
    if (g_file_test(*path, G_FILE_TEST_IS_DIR)) {
        set_error(error, "this is a folder; name a file");
        return blame_file(error, *path);
    }
    g_autofree char *folder = g_path_get_dirname(*path);
    return access(g_file_test(*path, G_FILE_TEST_EXISTS) ? *path : folder, W_OK) == 0 ||
           cannot_create(*path, error);
}

bool destination_check(char **path, bool is_binary, GError **error)
{
    if (!destination_check_place(path, is_binary, error))
        return false;
    if (!*path || !regular_file_starts_with(*path, VGT_FILE_MAGIC))
        return true;
    set_error(error, "this is a trace, and the output would overwrite it");
    return blame_file(error, *path);
}

FILE *destination_open(const char *path, GError **error)
{
    FILE *out = path ? fopen(path, "we") : stdout;
    if (!out)
        cannot_create(path, error);
    return out;
}

bool destination_close(FILE *out, const char *path, bool is_whole, GError **error)
{
    if (!path)
        return is_whole;
    if (!is_whole)
        fclose(out);
    else if (close_output(out, error) || blame_file(error, path))
        return true;
    if (is_plain_file(path))
        unlink(path);
    return false;
}

bool destination_write(const char *path, const void *bytes, size_t size, GError **error)
{
    FILE *out = destination_open(path, error);
    if (!out)
        return false;
    fwrite(bytes, 1, size, out);
    return destination_close(out, path, true, error);
}

void print_remarks(const Document *document, RemarkKind kind)
{
    progress_stop();
    const GPtrArray *remarks = document->remarks[kind];
    for (guint i = 0; i < remarks->len; i++)
        fprintf(stderr, "vgt: %s\n", (const char *)remarks->pdata[i]);
}
