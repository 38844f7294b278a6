#include "code/library_search.h"

#include <glob.h>
#include <stdlib.h>

#define LOADER_CONFIGURATION "/etc/ld.so.conf{,.d/*.conf}"
#define DEFAULT_FOLDERS \
    "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib"

static Binary *open_binary(const char *path)
{
    return binary_new(debug_file_open(path, NULL, DEBUG_SEARCH_SYSTEM), path, BINARY_WHOLE);
}

/* `folders` may be NULL. $ORIGIN is the folder of `owner`. */
static Binary *search(const char *name, const char *folders, const Binary *owner)
{
    g_autofree char *real_path = realpath(owner->path, NULL);
    g_autofree char *origin = g_path_get_dirname(real_path ?: owner->path);
    g_auto(GStrv) list = g_strsplit_set(folders ?: "", ":;\n", 0);
    Binary *found = NULL;
    for (char **folder = list; *folder && !found; folder++) {
        g_autoptr(GString) path = g_string_new(g_strstrip(*folder));
        g_string_replace(path, "${ORIGIN}", "$ORIGIN", 0);
        g_string_replace(path, "$ORIGIN", origin, 0);
        g_string_append_printf(path, "/%s", name);
        if (**folder)
            found = open_binary(path->str);
    }
    return found;
}

/* These files list a folder on each line. Their comments and `include` lines name none. */
static Binary *search_configured(const char *name, const Binary *needer)
{
    glob_t files = {0};
    glob(LOADER_CONFIGURATION, GLOB_BRACE, NULL, &files);
    Binary *found = NULL;
    for (size_t i = 0; i < files.gl_pathc && !found; i++) {
        g_autofree char *folders = NULL;
        g_file_get_contents(files.gl_pathv[i], &folders, NULL, NULL);
        found = search(name, folders, needer);
    }
    globfree(&files);
    return found;
}

Binary *find_library(const char *name, const Binary *needer, const Binary *program)
{
    if (strchr(name, '/'))
        return open_binary(name);
    return search(name, needer->runpath ? NULL : needer->rpath, needer)
               ?: search(name, needer->runpath ? NULL : program->rpath, program)
               ?: search(name, g_getenv("LD_LIBRARY_PATH"), program)
               ?: search(name, needer->runpath, needer)
               ?: search_configured(name, needer)
               ?: search(name, DEFAULT_FOLDERS, needer);
}
