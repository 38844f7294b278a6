#include "model/source_text.h"

#include <string.h>

#include "debug/regular_file.h"
#include "model/printable.h"

enum {
    TAB_WIDTH = 4
};

/* NULL if the map is a folder. */
static const char *replacement_of(const char *map)
{
    const char *sign = strchr(map, '=');
    return sign && !g_file_test(map, G_FILE_TEST_IS_DIR) ? sign + 1 : NULL;
}

static void add_mapped(GPtrArray *paths, const char *path, const char *map)
{
    const char *replacement = replacement_of(map);
    if (!replacement) {
        for (const char *end = path; end && *end; end = strchr(end + 1, '/'))
            g_ptr_array_add(paths, g_build_filename(map, end, NULL));
        return;
    }
    size_t length = replacement - 1 - map;
    while (length && map[length - 1] == '/')
        length--;
    if (strncmp(path, map, length) == 0 && (!length || !path[length] || path[length] == '/'))
        g_ptr_array_add(paths,
                        g_build_filename(*replacement ? replacement : ".", path + length, NULL));
}

GPtrArray *source_map_path(const char *path, char *const *maps)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (; maps && *maps; maps++)
        add_mapped(paths, path, *maps);
    return paths;
}

bool source_maps_check(char *const *maps, GError **error)
{
    for (; maps && *maps; maps++) {
        const char *target = replacement_of(*maps) ?: *maps;
        g_autofree char *shown = printable_string(target);
        if (*target && !g_file_test(target, G_FILE_TEST_EXISTS))
            return set_error(error, "--source-map leads to '%s', which does not exist", shown);
    }
    return true;
}

/* Unlike a name, a line of code must keep its backslashes single. */
static char *printable_line(const char *at, const char *end)
{
    GString *line = g_string_sized_new(end - at);
    while (at < end) {
        const char *plain = at;
        while (at < end && *at != '\t' && *at != '\\')
            at++;
        g_autofree char *text = printable(plain, at - plain);
        g_string_append(line, text);
        if (at < end && *at == '\\')
            g_string_append_c(line, '\\');
        else if (at < end)
            g_string_append_printf(line, "%*s", (int)(TAB_WIDTH - line->len % TAB_WIDTH), "");
        at += at < end;
    }
    return g_string_free(line, FALSE);
}

static void split_lines(GPtrArray *lines, const GString *content)
{
    for (const char *at = content->str, *end = at + content->len; at < end;) {
        const char *line_end = memchr(at, '\n', end - at) ?: end;
        g_ptr_array_add(lines, printable_line(at, line_end));
        at = line_end + 1;
    }
}

/* Takes the file at `path` if it is better than what `text` has. Other text there counts as
 * `mismatch`, or as `unknown` if the trace cannot tell. */
static void consider(SourceText *text, const SourceFile *file, const char *path,
                     SourceState mismatch, SourceState unknown)
{
    uint64_t modified;
    g_autoptr(GString) content =
        text->state > SOURCE_NEWER ? regular_file_text(path, &modified) : NULL;
    if (!content)
        return;
    SourceState match = file->was_newer ? SOURCE_NEWER : SOURCE_SAME;
    SourceState state = !file->fingerprint ? unknown
                        : fingerprint_of(content->str, content->len) == file->fingerprint
                            ? match
                            : mismatch;
    if (state >= text->state)
        return;
    text->state = state;
    g_free(text->path);
    text->path = printable_string(path);
    if (state < SOURCE_CHANGED)
        split_lines(text->lines, content);
}

SourceText *source_text_read(const SourceFile *file, char *const *maps)
{
    SourceText *text = g_new(SourceText, 1);
    *text =
        (SourceText){SOURCE_MISSING, g_strdup(file->path), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) mapped = source_map_path(file->raw_path, maps);
    for (guint i = 0; i < mapped->len; i++)
        consider(text, file, mapped->pdata[i], SOURCE_CHANGED, SOURCE_UNCHECKED);
    /* Unless the user leads to a file, only its fingerprint does: a trace can name any path. */
    consider(text, file, file->raw_path, SOURCE_CHANGED, SOURCE_MISSING);
    g_autoptr(GPtrArray) nearby = source_map_path(file->raw_path, (char *[]){".", NULL});
    for (guint i = 0; i < nearby->len; i++)
        consider(text, file, nearby->pdata[i], SOURCE_MISSING, SOURCE_MISSING);
    return text;
}

void source_text_free(SourceText *text)
{
    g_free(text->path);
    g_ptr_array_unref(text->lines);
    g_free(text);
}

const char *source_state_name(SourceState state)
{
    static const char *const names[] = {"same", "newer", "unchecked", "changed", "missing"};
    return names[state];
}

char *source_text_notice(const SourceFile *file, const SourceText *text)
{
    switch (text->state) {
    case SOURCE_SAME:
        return g_str_equal(file->path, text->path)
                   ? NULL
                   : g_strdup_printf("%s has moved; the same text is in %s.", file->path,
                                     text->path);
    case SOURCE_NEWER:
        return g_strdup_printf("%s was written after the program was built, so it may have changed "
                               "and its lines may not match.",
                               text->path);
    case SOURCE_UNCHECKED:
        return g_strdup_printf("The trace has no fingerprint of %s, so it cannot tell whether %s "
                               "is the same.",
                               file->path, text->path);
    case SOURCE_CHANGED:
        return g_strdup_printf("%s has changed since the run, so its text is left out. "
                               "--source-map=FOLDER can lead to the old version.",
                               text->path);
    default:
        return g_strdup_printf("%s %s; --source-map=OLD=NEW or --source-map=FOLDER can lead to it.",
                               file->path,
                               file->fingerprint ? "is missing or has moved"
                                                 : "was not there when the trace was sealed");
    }
}
