#include "cmd/diff_folders.h"

#include <string.h>

#include "analysis/diff/suite.h"
#include "cmd/command.h"
#include "cmd/trace_pair.h"
#include "debug/regular_file.h"
#include "model/printable.h"

char *pair_subject(const char *old, const char *new)
{
    g_autofree char *words = g_strconcat(old, " ", new, NULL);
    size_t size = strlen(words) + 1;
    words[strlen(old)] = '\0';
    return printable_command(words, size);
}

/* A file that is named like a trace counts even if it is damaged, so that it cannot drop out of a
 * gate unseen. */
static bool is_trace(const char *path, const char *name)
{
    return g_str_has_suffix(name, ".vgt") ||
           (*name != '.' && regular_file_starts_with(path, VGT_FILE_MAGIC));
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

/* Names are relative to `top`. Hidden folders and links to folders are passed over. */
static bool list_traces(const char *top, const char *inside, GTree *names, GError **error)
{
    g_autofree char *folder = g_build_filename(top, inside, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries) {
        set_errno_error(error, "cannot open the folder");
        return blame_file(error, folder);
    }
    for (const char *entry; (entry = g_dir_read_name(entries));) {
        g_autofree char *name = g_build_filename(inside, entry, NULL);
        g_autofree char *path = g_build_filename(top, name, NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (is_trace(path, entry))
                g_tree_insert(names, g_strdup(name), printable_string(name));
        } else if (*entry != '.' && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                   !list_traces(top, name, names, error)) {
            return false;
        }
    }
    return true;
}

static void add_to_suite(Suite *suite, const char *name, const char *old, const char *new)
{
    bool has_old = g_file_test(old, G_FILE_TEST_EXISTS),
         has_new = g_file_test(new, G_FILE_TEST_EXISTS);
    g_auto(TracePair) pair = {0};
    g_autoptr(GError) error = NULL;
    if (has_old != has_new)
        suite_add_single(suite, name, has_old ? OLD : NEW);
    else if (trace_pair_load(&pair, old, new, &error))
        suite_compare(suite, name, pair.models[OLD], pair.models[NEW]);
    else
        suite_add_unreadable(suite, name, error->message);
}

Document *diff_folders(const char *old, const char *new, const DiffQuery *query, GError **error)
{
    g_autoptr(GTree) names = g_tree_new_full(compare_names, NULL, g_free, g_free);
    if (!list_traces(old, "", names, error) || !list_traces(new, "", names, error))
        return NULL;
    g_autoptr(Suite) suite = suite_new(query);
    g_autoptr(GHashTable) subjects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (GTreeNode *node = g_tree_node_first(names); node; node = g_tree_node_next(node)) {
        g_autofree char *old_path = g_build_filename(old, g_tree_node_key(node), NULL);
        g_autofree char *new_path = g_build_filename(new, g_tree_node_key(node), NULL);
        add_to_suite(suite, g_tree_node_value(node), old_path, new_path);
        g_hash_table_insert(subjects, g_tree_node_value(node), pair_subject(old_path, new_path));
    }
    const char *leader;
    Document *document = suite_finish(suite, &leader);
    if (leader) {
        g_autofree char *options = focus_options(&query->focus);
        document_set_subject(document, g_strdup(g_hash_table_lookup(subjects, leader)));
        document_suggest(document, "all its causes", "diff %s", options);
    }
    return document;
}
