/* SARIF 2.1.0. Violations and notes are results; what could not be judged is a notification of a
 * run that did not succeed. */
#include "config.h"

#include <jansson.h>

#include "output/diagnostics.h"

/* Code review tools find a file by its path within the repository, so those under the current
 * folder are relative. */
static json_t *artifact_of(const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    g_autofree char *whole = g_canonicalize_filename(path, folder);
    bool is_inside = g_str_has_prefix(whole, prefix);
    g_autofree char *escaped =
        g_uri_escape_string(whole + (is_inside ? strlen(prefix) : 0), "/", FALSE);
    return json_pack("{s:s+}", "uri", is_inside ? "" : "file://", escaped);
}

static json_t *locations_of(const Verdict *verdict)
{
    json_t *location = json_object();
    if (verdict->file)
        json_object_set_new(location, "physicalLocation",
                            json_pack("{s:o, s:{s:I, s:I}}", "artifactLocation",
                                      artifact_of(verdict->file), "region", "startLine",
                                      (json_int_t)MAX(verdict->line, 1), "startColumn",
                                      (json_int_t)MAX(verdict->column, 1)));
    if (verdict->subject)
        json_object_set_new(
            location, "logicalLocations",
            json_pack("[{s:s, s:s}]", "fullyQualifiedName", verdict->subject, "kind", "function"));
    if (json_object_size(location))
        return json_pack("[o]", location);
    json_decref(location);
    return json_array();
}

/* Braces in a message would stand for arguments. */
static json_t *message_of(const char *level, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    return json_pack("{s:s, s:{s:s}}", "level", level, "message", "text", escaped->str);
}

void render_sarif(const Document *document, const TextStyle *style G_GNUC_UNUSED, FILE *out)
{
    json_t *rules = json_array(), *results = json_array(), *notifications = json_array();
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < document->verdicts->len; i++) {
        const Verdict *verdict = &g_array_index(document->verdicts, Verdict, i);
        if (g_hash_table_add(listed, (gpointer)verdict->rule))
            json_array_append_new(rules, json_pack("{s:s}", "id", verdict->rule));
        if (!verdict_level(verdict))
            continue;
        json_t *entry = message_of(verdict_level(verdict), verdict->message);
        json_object_set_new(entry, "locations", locations_of(verdict));
        if (verdict->outcome != OUTCOME_UNDECIDED)
            json_object_set_new(entry, "ruleId", json_string(verdict->rule));
        json_array_append_new(verdict->outcome == OUTCOME_UNDECIDED ? notifications : results,
                              entry);
    }
    const GPtrArray *notices = document->remarks[REMARK_NOTICE];
    for (guint i = 0; i < notices->len; i++)
        json_array_append_new(notifications, message_of("note", notices->pdata[i]));
    json_t *tool = json_pack("{s:{s:s, s:s, s:o}}", "driver", "name", "vgt", "version",
                             PACKAGE_VERSION, "rules", rules);
    json_t *invocation = json_pack("{s:b, s:o}", "executionSuccessful",
                                   document_outcome(document) != OUTCOME_UNDECIDED,
                                   "toolExecutionNotifications", notifications);
    json_t *log = json_pack("{s:s, s:s, s:[{s:o, s:[o], s:o}]}", "$schema",
                            "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
                            "runs", "tool", tool, "invocations", invocation, "results", results);
    g_assert(log);
    json_dumpf(log, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(log);
}
