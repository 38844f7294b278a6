#include "cmd/destination.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/progress.h"
#include "format/chunk.h"

static bool is_plain_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool is_trace(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char magic[sizeof VGT_FILE_MAGIC - 1];
    bool matches =
        fread(magic, sizeof magic, 1, file) && !memcmp(magic, VGT_FILE_MAGIC, sizeof magic);
    fclose(file);
    return matches;
}

static bool cannot_create(const char *path, GError **error)
{
    set_errno_error(error, "cannot create");
    return blame_file(error, path);
}

bool destination_check(char **path, bool is_binary, GError **error)
{
    if (g_strcmp0(*path, "-") == 0)
        g_clear_pointer(path, g_free);
    if (!*path)
        return !is_binary || !isatty(STDOUT_FILENO) ||
               set_error(error, "this format is not text; name a file with -o");
    if (is_trace(*path)) {
        set_error(error, "this is a trace, and -o would overwrite it");
        return blame_file(error, *path);
    }
    g_autofree char *folder = g_path_get_dirname(*path);
    return access(*path, W_OK) == 0 || access(folder, W_OK) == 0 || cannot_create(*path, error);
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

void print_remarks(const Document *document, RemarkKind kind)
{
    progress_stop();
    const GPtrArray *remarks = document->remarks[kind];
    for (guint i = 0; i < remarks->len; i++)
        fprintf(stderr, "vgt: %s\n", (const char *)remarks->pdata[i]);
}
