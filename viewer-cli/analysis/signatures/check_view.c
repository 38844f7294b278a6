#include "analysis/common.h"
#include "analysis/signatures/views.h"
#include "analysis/signatures/wording.h"
#include "analysis/sound_run.h"
#include "model/printable.h"
#include "output/numbers.h"

enum {
    SHOWN_SET_ASIDE = 5
};

typedef enum {
    KIND_BROKEN,
    KIND_SUPPRESSED,
    KIND_UNKNOWN,
    KIND_COUNT
} Kind;

typedef struct {
    const CostGraph *graph;
    const Judgement *judgement;
    Document *document;
    guint shown_rows;
    guint counts[KIND_COUNT];
    GHashTable *faulted; /* the names of rules that have a verdict other than passed */
} Report;

#define VIOLATION(report, index) (&g_array_index((report)->judgement->violations, Violation, index))
#define APPLICATION(report, index) \
    (&g_array_index((report)->judgement->applications, Application, index))

static Kind kind_of(const Violation *violation)
{
    return violation->suppression                      ? KIND_SUPPRESSED
           : violation->dimension == DIMENSION_UNKNOWN ? KIND_UNKNOWN
                                                       : KIND_BROKEN;
}

/* ---- What cannot be judged ---- */

static void add_doubt(const Report *report, const char *rule, Origin origin, const char *reason)
{
    g_autofree char *message = g_strdup_printf("Cannot judge: %s.", reason);
    document_add_verdict(report->document, (Verdict){OUTCOME_UNDECIDED, rule, NULL, message,
                                                     origin.file, origin.line, 0});
    if (origin.file)
        document_remark(report->document, REMARK_FINDING, "%s:%u: %s", origin.file, origin.line,
                        message);
    else
        document_remark(report->document, REMARK_FINDING, "%s", message);
}

static bool has_lost_callers(const CostGraph *graph)
{
    for (guint i = 0; i < graph->functions->len; i++)
        if (GRAPH_FUNCTION(graph, i)->function->kind == VGT_FUNCTION_PATH_LIMIT)
            return true;
    return false;
}

static void doubt_runs(const Report *report)
{
    for (guint i = 0; i < report->graph->models->len; i++) {
        g_autofree char *run =
            report->graph->models->len > 1 ? g_strdup_printf("run %u", i + 1) : g_strdup("the run");
        g_autoptr(GError) error = NULL;
        if (!check_run_is_sound(report->graph->models->pdata[i], run, &error))
            add_doubt(report, "run", (Origin){0}, error->message);
    }
    if (has_lost_callers(report->graph))
        add_doubt(report, "run", (Origin){0},
                  "some calls lost their callers; record with a larger --max-paths");
}

static void doubt_rules(const Report *report)
{
    for (guint i = 0; i < report->judgement->applications->len; i++) {
        const Application *application = APPLICATION(report, i);
        const Rule *rule = application->rule;
        if (application->doubt &&
            (g_hash_table_add(report->faulted, rule->name) || !rule->is_builtin))
            add_doubt(report, rule->name, rule->is_builtin ? (Origin){0} : rule->origin,
                      application->doubt);
    }
}

/* ---- Violations ---- */

static Table *add_violation_table(const Report *report, Kind kind)
{
    static const struct {
        const char *key, *title;
    } tables[KIND_COUNT] = {{"violations", NULL},
                            {"suppressed", "Suppressed:"},
                            {"unknown", "With calls that cannot be followed:"}};
    Table *table = document_add_table(report->document, tables[kind].key);
    table->title = g_strdup(tables[kind].title);
    table->shown_rows = report->shown_rows;
    table_add_column(table, "count", "count", 0);
    table_add_column(table, "metric", "metric", 0);
    add_function_columns(table);
    table_add_column(table, "rule", "rule", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_MINOR);
    table_add_column(table, "reason", kind == KIND_SUPPRESSED ? "reason" : NULL,
                     COLUMN_WORDS | COLUMN_ELASTIC);
    static const char *const keys[] = {"class",  "calls", "file",   "line",
                                       "column", "path",  "message"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, keys[i], NULL, 0);
    table_add_column(table, NULL, kind == KIND_SUPPRESSED ? NULL : "stack", COLUMN_CALL_STACK);
    return table;
}

/* The function, and then each callee on the way to the cause. */
static GPtrArray *path_of(const Violation *violation, bool with_lines)
{
    const GArray *hops = violation->cause.hops;
    GPtrArray *path = g_ptr_array_new_null_terminated(hops->len + 1, g_free, TRUE);
    for (guint i = 0; i <= hops->len; i++) {
        const GraphFunction *function =
            i ? g_array_index(hops, Hop, i - 1).callee : violation->function;
        const Location *site = i < hops->len ? g_array_index(hops, Hop, i).site : NULL;
        const char *name = function_name(function->function);
        g_autofree char *place = with_lines && site ? location_text(site) : NULL;
        g_ptr_array_add(path, place ? g_strdup_printf("%s (%s)", name, place) : g_strdup(name));
    }
    return path;
}

static const Location *place_of(const Violation *violation)
{
    const GArray *hops = violation->cause.hops;
    const Location *site = hops->len ? g_array_index(hops, Hop, 0).site : NULL;
    return site && !site->file->is_system ? site : violation->function->definition ?: site;
}

static void add_violation_row(Table *table, const CostGraph *graph, const Violation *violation,
                              const char *message)
{
    const Location *place = place_of(violation);
    g_autoptr(GPtrArray) path = path_of(violation, false), stack = path_of(violation, true);
    table_add(table, COUNT_VALUE(violation->amount.count));
    table_add(table, text_value(violation->metric ? violation->metric->name : "unknown"));
    add_function(table, violation->function->function);
    table_add(table, text_value(violation->rule->name));
    table_add(table, text_value(violation->suppression ? violation->suppression->reason : NULL));
    table_add(table,
              violation->dimension < CLASSED_DIMENSIONS
                  ? text_value(class_name(classify(graph, violation->dimension, violation->amount)))
                  : NO_VALUE);
    table_add(table,
              violation->function->calls ? COUNT_VALUE(violation->function->calls) : NO_VALUE);
    add_file_and_line(table, place);
    table_add(table, place && place->column ? INTEGER_VALUE(place->column) : NO_VALUE);
    table_add(table, LIST_VALUE(path->pdata));
    table_add(table, text_value(message));
    table_add(table, stack->len > 1 ? LIST_VALUE(stack->pdata) : NO_VALUE);
}

/* Unknown calls keep a user's rule from passing, but do not hide that another is broken. */
static Outcome outcome_of(const Report *report, const Violation *violation)
{
    Kind kind = kind_of(violation);
    if (kind == KIND_UNKNOWN && !violation->rule->is_builtin && !report->counts[KIND_BROKEN])
        return OUTCOME_UNDECIDED;
    return kind == KIND_BROKEN ? OUTCOME_BROKEN : OUTCOME_PASSED;
}

static void add_violations(const Report *report, Kind kind)
{
    Table *table = add_violation_table(report, kind);
    guint told = 0;
    for (guint i = 0; i < report->judgement->violations->len; i++) {
        const Violation *violation = VIOLATION(report, i);
        if (kind_of(violation) != kind)
            continue;
        g_autofree char *message = describe_violation(report->graph, violation);
        add_violation_row(table, report->graph, violation, message);
        Outcome outcome = outcome_of(report, violation);
        if (kind != KIND_SUPPRESSED)
            g_hash_table_add(report->faulted, violation->rule->name);
        if (outcome != OUTCOME_PASSED && (!report->shown_rows || told++ < report->shown_rows))
            document_remark(report->document, REMARK_FINDING, "%s", message);
        g_autofree char *whole =
            kind == KIND_SUPPRESSED
                ? g_strdup_printf("%s Suppressed: %s", message, violation->suppression->reason)
                : g_strdup(message);
        const Location *place = place_of(violation);
        document_add_verdict(report->document,
                             (Verdict){outcome, violation->rule->name,
                                       function_name(violation->function->function), whole,
                                       place ? place->file->path : NULL, place ? place->line : 0,
                                       place ? place->column : 0});
    }
}

static void add_set_aside(const Report *report)
{
    Table *table = document_add_table(report->document, "set_aside");
    table->title =
        g_strdup("Not counted, as one-time work, a failing path or the allocator's own:");
    table->shown_rows = SHOWN_SET_ASIDE;
    table_add_column(table, "count", "count", 0);
    table_add_column(table, "metric", "metric", 0);
    add_function_columns(table);
    const GArray *rows = report->judgement->set_aside;
    /* In a file nearly every function has a failing path, which is nothing to point out. */
    table->is_for_programs = report->graph->is_static;
    for (guint i = 0; i < rows->len; i++) {
        const SetAside *work = &g_array_index(rows, SetAside, i);
        table_add(table, COUNT_VALUE(work->count));
        table_add(table, text_value(dimension_name(work->dimension)));
        add_function(table, work->function->function);
    }
}

/* ---- Rules ---- */

/* Rules of one name that follow each other are one row. Returns the index after the last. */
static guint add_rule_row(const Report *report, Table *table, guint first)
{
    const Rule *rule = APPLICATION(report, first)->rule;
    g_autofree char *demands = describe_demands(rule);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    guint end = first;
    for (; end < report->judgement->applications->len; end++) {
        const Application *application = APPLICATION(report, end);
        g_autofree char *other = describe_demands(application->rule);
        if (!g_str_equal(application->rule->name, rule->name) || !g_str_equal(other, demands))
            break;
        for (guint i = 0; i < application->functions->len; i++)
            g_hash_table_add(functions,
                             GUINT_TO_POINTER(g_array_index(application->functions, guint, i)));
    }
    guint count = g_hash_table_size(functions);
    table_add(table, COUNT_VALUE(count));
    table_add(table, text_value(rule->name));
    table_add(table, text_value(demands));
    table_add(table, FLAG_VALUE(rule->is_builtin));
    g_autofree char *message = g_strdup_printf("%u function%s: %s.", count, plural(count), demands);
    if (!g_hash_table_contains(report->faulted, rule->name))
        document_add_verdict(report->document, (Verdict){.rule = rule->name, .message = message});
    return end;
}

static void add_rules(const Report *report)
{
    Table *table = document_add_table(report->document, "rules");
    table_add_column(table, "functions", "functions", 0);
    table_add_column(table, "rule", "rule", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "requires", "requires", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "builtin", "built in", COLUMN_MINOR);
    for (guint i = 0; i < report->judgement->applications->len;)
        i = add_rule_row(report, table, i);
    const GPtrArray *suppressions = report->graph->rules->suppressions;
    for (guint i = 0; i < suppressions->len; i++) {
        const Suppression *suppression = suppressions->pdata[i];
        if (!report->judgement->used_suppressions[i])
            document_remark(report->document, REMARK_NOTICE,
                            "%s:%u: the suppression for '%s' was not needed.",
                            suppression->origin.file, suppression->origin.line,
                            pattern_text(suppression->pattern));
    }
}

/* ---- The whole ---- */

/* Returns how many there are. */
static guint mark_checked(const Report *report, bool *checked)
{
    guint count = 0;
    for (guint i = 0; i < report->judgement->applications->len; i++) {
        const GArray *functions = APPLICATION(report, i)->functions;
        for (guint m = 0; m < functions->len; m++) {
            count += !checked[g_array_index(functions, guint, m)];
            checked[g_array_index(functions, guint, m)] = true;
        }
    }
    return count;
}

static void add_summary(const Report *report, guint checked)
{
    Document *document = report->document;
    guint broken = report->counts[KIND_BROKEN];
    document_set(document, "checked", COUNT_VALUE(checked));
    if (broken > 1)
        document_remark(document, REMARK_FINDING, "%s violations in all; %s function%s checked.",
                        spell_count(broken).text, spell_count(checked).text,
                        checked == 1 ? " was" : "s were");
    else if (document_outcome(document) == OUTCOME_PASSED && checked)
        document_remark(document, REMARK_FINDING, "No rule is broken by the %s function%s checked.",
                        spell_count(checked).text, plural(checked));
    else if (document_outcome(document) == OUTCOME_PASSED)
        document_remark(document, REMARK_FINDING,
                        "Nothing was checked: no function has a role that the built-in rules know. "
                        "Name your own with --in or --rules.");
    if (report->counts[KIND_UNKNOWN])
        document_remark(
            document, REMARK_NOTICE,
            "Some calls cannot be followed. Name a trace after the file to fill them in, or "
            "give an override.");
}

static void add_next_steps(const Report *report)
{
    Document *document = report->document;
    if (report->counts[KIND_BROKEN] && !report->graph->is_static &&
        report->graph->models->len == 1) {
        const Violation *first = VIOLATION(report, 0);
        while (kind_of(first) != KIND_BROKEN)
            first++;
        g_autofree char *name = function_in_prose(first->function->function);
        bool is_whole = g_str_equal(name, function_name(first->function->function));
        g_autofree char *word = shell_word(is_whole ? name : "NAME");
        document_suggest(document, "all that it calls", "tree --metric=%s --within=%s",
                         first->metric->name, word);
    } else {
        document_suggest(document, "the class of every function", "signatures");
    }
    if (report->judgement->set_aside->len)
        document_remark(
            document, REMARK_NOTE,
            "--count=all also counts and explains one-time work, paths that throw or abort, "
            "and the allocator's own syscalls.");
    if (!report->graph->is_static)
        document_remark(document, REMARK_NOTE,
                        "A trace shows what happened. Check the program's file for what could.");
}

Document *analyse_check(const CostGraph *graph, guint shown_rows)
{
    g_autoptr(Judgement) judgement = judge(graph);
    g_autoptr(GHashTable) faulted = g_hash_table_new(g_str_hash, g_str_equal);
    Report report = {graph,      judgement, graph_document_new("check", graph),
                     shown_rows, {0},       faulted};
    for (guint i = 0; i < judgement->violations->len; i++)
        report.counts[kind_of(VIOLATION(&report, i))]++;
    doubt_runs(&report);
    doubt_rules(&report);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        add_violations(&report, kind);
    add_set_aside(&report);
    g_autofree bool *checked = g_new0(bool, graph->functions->len);
    guint checked_count = mark_checked(&report, checked);
    g_autofree Signature *signatures =
        has_virtual_methods(graph) ? cost_graph_signatures(graph, false, 0) : NULL;
    add_virtual_methods(report.document, graph, signatures,
                        graph->rules->wants_builtin ? NULL : checked);
    add_rules(&report);
    add_summary(&report, checked_count);
    add_next_steps(&report);
    return report.document;
}
