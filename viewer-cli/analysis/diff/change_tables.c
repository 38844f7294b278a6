#include "analysis/diff/change_tables.h"

#include "analysis/common.h"
#include "output/numbers.h"

void add_change_columns(Table *table, unsigned traits)
{
    table_add_column(table, "old", "old", traits | COLUMN_MINOR);
    table_add_column(table, "new", "new", traits | COLUMN_MINOR);
    table_add_column(table, "change", "change", traits);
    table_add_column(table, "growth", "growth", 0);
}

void add_change(Table *table, const uint64_t amounts[SIDE_COUNT])
{
    table_add(table, amounts ? COUNT_VALUE(amounts[OLD]) : NO_VALUE);
    table_add(table, amounts ? COUNT_VALUE(amounts[NEW]) : NO_VALUE);
    table_add(table, amounts ? CHANGE_VALUE(change_of(amounts)) : NO_VALUE);
    table_add(table, amounts && amounts[OLD] ? GROWTH_VALUE(growth_of(amounts)) : NO_VALUE);
}

void add_changed_totals(Document *document, const VgtCosts totals[SIDE_COUNT], uint64_t unrecorded)
{
    Table *records[] = {document_add_table(document, "totals"),
                        document_add_table(document, "old_totals"),
                        document_add_table(document, "new_totals")};
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
        records[i]->is_record = records[i]->is_for_programs = true;
    Table *changed = document_add_table(document, NULL);
    table_add_column(changed, NULL, "metric", COLUMN_WORDS);
    add_change_columns(changed, 0);
    for (const Metric *metric = metrics; metric->name; metric++) {
        if (metric_uses(metric, unrecorded))
            continue;
        uint64_t amounts[SIDE_COUNT] = {metric_value(metric, &totals[OLD]),
                                        metric_value(metric, &totals[NEW])};
        table_add_field(records[0], metric->name, NULL, CHANGE_VALUE(change_of(amounts)));
        table_add_field(records[1], metric->name, NULL, COUNT_VALUE(amounts[OLD]));
        table_add_field(records[2], metric->name, NULL, COUNT_VALUE(amounts[NEW]));
        if (change_of(amounts)) {
            table_add(changed, text_value(metric->name));
            add_change(changed, amounts);
        }
    }
}

/* ---- Causes ---- */

Table *add_cause_table(Document *document)
{
    static const char *const keys[] = {"trace",     "path",       "metric",   "change",
                                       "kind",      "more_calls", "per_call", "old_calls",
                                       "new_calls", "paths",      "owner",    "object"};
    Table *table = document_add_table(document, "causes");
    table->is_for_programs = true;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, keys[i], NULL, 0);
    add_line_columns(table);
    return table;
}

void add_cause(Table *table, const Explanation *explanation, const Cause *cause, const char *trace)
{
    static const char *const kinds[] = {
        [CAUSE_NEW_CALL] = "new",      [CAUSE_VANISHED_CALL] = "vanished",
        [CAUSE_MOVED_CALL] = "moved",  [CAUSE_CALL_COUNT] = "calls",
        [CAUSE_PER_CALL] = "per_call", [CAUSE_INLINING] = "inlining"};
    const PairedNode *node = PAIRED_NODE(explanation->tree, cause->node);
    g_autoptr(GPtrArray) path = node_path(explanation->tree, cause->node);
    table_add(table, text_value(trace));
    table_add(table, LIST_VALUE(path->pdata));
    table_add(table, text_value(explanation->metric->name));
    table_add(table, CHANGE_VALUE(cause->change));
    table_add(table, text_value(kinds[cause->kind]));
    table_add(table, CHANGE_VALUE(cause->more_calls));
    table_add(table, CHANGE_VALUE(cause->per_call));
    table_add(table, COUNT_VALUE(cause->calls[OLD]));
    table_add(table, COUNT_VALUE(cause->calls[NEW]));
    table_add(table, COUNT_VALUE(cause->paths));
    table_add(table, text_value(owner_names[charged_owner(node->owner, explanation->metric)]));
    table_add(table, text_value(module_name(node->match->module)));
    add_line(table, cause_location(explanation, cause));
}

static void show_cause(Table *table, const Explanation *explanation, const Cause *cause)
{
    g_autofree char *path = cause_path_text(explanation, cause);
    table_add(table, CHANGE_VALUE(cause->change));
    table_add(table, text_value(cause_label(explanation, cause)));
    table_add(table, text_value(path));
    add_line(table, cause_location(explanation, cause));
    table_add(table, cause->more_calls ? CHANGE_VALUE(cause->more_calls) : NO_VALUE);
    table_add(table, cause->per_call ? CHANGE_VALUE(cause->per_call) : NO_VALUE);
}

/* The two parts take room from the path, so they are shown only where both matter. */
static bool is_any_split(const GArray *causes)
{
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        uint64_t lesser = MIN(magnitude(cause->more_calls), magnitude(cause->per_call));
        if (lesser > magnitude(cause->change) / 10)
            return true;
    }
    return false;
}

void add_causes(Document *document, const Explanation *explanation)
{
    const GArray *causes = explanation->causes;
    Table *table = add_cause_table(document), *shown = document_add_table(document, NULL);
    table_add_column(shown, NULL, explanation->metric->name, 0);
    table_add_column(shown, NULL, "cause", COLUMN_WORDS);
    table_add_column(shown, NULL, "call path", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_CALL_PATH);
    add_line_columns(shown);
    TABLE_COLUMN(shown, shown->columns->len - 1)->traits |= COLUMN_MINOR;
    table_add_column(shown, NULL, is_any_split(causes) ? "by calls" : NULL, COLUMN_MINOR);
    table_add_column(shown, NULL, is_any_split(causes) ? "per call" : NULL, COLUMN_MINOR);
    int64_t remainder = change_of(explanation_totals(explanation));
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        add_cause(table, explanation, cause, NULL);
        show_cause(shown, explanation, cause);
        remainder -= cause->change;
    }
    document_set(document, "remainder", CHANGE_VALUE(remainder));
    if (remainder) {
        table_add(shown, CHANGE_VALUE(remainder));
        table_add(shown, text_value("(the rest)"));
        while (shown->cells->len % shown->columns->len)
            table_add(shown, NO_VALUE);
    }
}

/* ---- Inferred matches ---- */

static void add_match(Table *table, const char *kind, const char *old, const char *new)
{
    table_add(table, text_value(kind));
    table_add(table, text_value(old));
    table_add(table, text_value(new));
}

static void add_inlining(Table *table, const Inlining *inlining)
{
    if (inlining->callee->is_opaque)
        return;
    g_autofree char *inside = g_strdup_printf("in %s", inlining->caller->name);
    if (inlining->side == NEW)
        add_match(table, "inlined", inlining->callee->name, inside);
    else
        add_match(table, "outlined", inside, inlining->callee->name);
}

static void add_moved_call(Table *table, const MovedCall *call)
{
    g_autofree char *from =
        g_strdup_printf("%s > %s", call->callers[OLD]->name, call->callee->name);
    g_autofree char *to = g_strdup_printf("%s > %s", call->callers[NEW]->name, call->callee->name);
    add_match(table, "moved", from, to);
}

static void add_inferred(Table *table, const Match *match)
{
    const Function *old = match->functions[OLD], *new = match->functions[NEW];
    if (!old || !new)
        return;
    if (match->kind == MATCHED_AS_RENAMED) {
        add_match(table, "renamed", function_name(old), function_name(new));
    } else if (match->kind == MATCHED_AS_MOVED) {
        g_autofree char *from = g_strdup_printf("%s in %s", match->name, old->object->name);
        g_autofree char *to = g_strdup_printf("%s in %s", match->name, new->object->name);
        add_match(table, "moved", from, to);
    } else if (match->kind == MATCHED_BY_OBJECT) {
        add_match(table, "stripped", old->object->name, new->object->name);
    }
}

void add_matches(Document *document, const Explanation *explanation, guint shown_rows)
{
    Table *table = document_add_table(document, "matches");
    table->shown_rows = shown_rows;
    table_add_column(table, "kind", "matched as", COLUMN_WORDS);
    table_add_column(table, "old", "old", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "new", "new", COLUMN_WORDS | COLUMN_ELASTIC);
    const GPtrArray *matches = explanation->scope->comparison->matches;
    for (guint i = 0; i < matches->len; i++)
        add_inferred(table, matches->pdata[i]);
    for (guint i = 0; i < explanation->tree->inlinings->len; i++)
        add_inlining(table, &g_array_index(explanation->tree->inlinings, Inlining, i));
    for (guint i = 0; i < explanation->tree->moved_calls->len; i++)
        add_moved_call(table, &g_array_index(explanation->tree->moved_calls, MovedCall, i));
}
