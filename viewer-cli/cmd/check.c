#include "analysis/signatures/roles.h"
#include "analysis/signatures/views.h"
#include "cmd/graph_source.h"
#include "output/diagnostics.h"

enum {
    DEFAULT_ROWS = 10
};

static struct {
    char **in, **deny, **budgets;
    char *class, *builtin, *rows;
} given;

static const GOptionEntry options[] = {
    LIST_OPTION("in", 0, &given.in, "PATTERN",
                "check the functions that match; * stands for anything"),
    LIST_OPTION("deny", 0, &given.deny, "METRIC,...",
                "they must have none: allocs, locks, syscalls"),
    TEXT_OPTION("class", 0, &given.class, "CLASS", "they must be low, or at most medium"),
    LIST_OPTION("budget", 0, &given.budgets, "METRIC=N", "they may have N per call, on average"),
    TEXT_OPTION("builtin", 0, &given.builtin, "yes|no",
                "apply the built-in rules too; by default, unless --in is given"),
    ROWS_OPTION(&given.rows, "violations as text (10)"),
    FORMAT_OPTION("text (the default), gcc for file:line:col: warning: lines, json, xml, sarif or "
                  "junit"),
    {0},
};

static const Format formats[] = {
    {"gcc", render_diagnostics}, {"sarif", render_sarif}, {"junit", render_junit}, {0}};

static bool add_budget(Rule *rule, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    return g_strv_length(parts) == 2
               ? rule_add_budget(rule, parts[0], parts[1], error)
               : set_error(error, "--budget takes METRIC=N, such as instructions=200");
}

static bool add_typed_rule(Rules *rules, const char *pattern, GError **error)
{
    Rule *rule = rules_add(rules, pattern);
    bool good = !given.class || class_find(given.class, &rule->highest, error);
    for (char **names = given.deny; good && names && *names; names++)
        good = rule_deny(rule, *names, error);
    for (char **budget = given.budgets; good && budget && *budget; budget++)
        good = add_budget(rule, *budget, error);
    return good;
}

static bool gather_rules(Rules *rules, GError **error)
{
    if (!given.in != !(given.deny || given.class || given.budgets))
        return set_error(error, "--in=PATTERN goes together with --deny, --class or --budget");
    for (char **pattern = given.in; pattern && *pattern; pattern++)
        if (!add_typed_rule(rules, *pattern, error))
            return false;
    static const char *const answers[] = {"yes", "no"};
    const char *const *answer = parse_choice("--builtin", given.builtin, answers, error);
    if (!answer)
        return false;
    if (given.builtin)
        rules->wants_builtin = answer == answers;
    else if (given.in)
        rules->wants_builtin = false;
    if (rules->wants_builtin)
        rules_add_builtin(rules);
    return rules->rules->len || set_error(error, "there are no rules to check");
}

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    const GOptionEntry *const tables[] = {options, graph_options, selection_entries, name_options,
                                          NULL};
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, tables, &status))
        return status;
    Request request;
    guint rows = DEFAULT_ROWS;
    g_auto(GraphSource) source = {0};
    if (!request_parse(&request, formats, &error) || !parse_rows(given.rows, &rows, &error) ||
        !graph_source_prepare(&source, &error) || !gather_rules(source.rules, &error) ||
        !graph_source_open(&source, command, &arguments, &request, &error))
        return command_fail(error);
    charge_arguments_to_functors(source.graph);
    return graph_source_show(&source, &request, analyse_check(source.graph, rows));
}

const Command check_command = {
    .name = "check",
    .summary = "whether functions keep to what they may cost",
    .usage = GRAPH_USAGE,
    .description =
        "Holds functions, inlined ones too, to rules: yours, and built-in ones for hash, equality "
        "and comparison functions and signal handlers. Traces give what happened, and an ELF file "
        "what "
        "could. Exits with 1 if a rule is broken, and with 2 if one cannot be judged.",
    .examples = "  vgt check -- ./tests\n"
                "  vgt check run.vgt --in='KeyHash::operator()' --deny=allocs,locks,syscalls\n"
                "  vgt check run.vgt --in=on_packet --budget=instructions=2000\n"
                "  vgt check ./program --rules=rules.xml --format=sarif\n",
    .run = run,
};
