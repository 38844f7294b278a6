/* What functions may cost: from rules files, from the command line, and built in. */
#ifndef VGT_RULES_RULES_H
#define VGT_RULES_RULES_H

#include "code/amounts.h"
#include "model/metric.h"
#include "rules/pattern.h"

typedef enum {
    CLASS_LOW,
    CLASS_MEDIUM,
    CLASS_HIGH,
    CLASS_COUNT /* also stands for none */
} Class;

const char *class_name(Class class);
bool class_find(const char *name, Class *class, GError **error);

/* The metric that a classed dimension counts. */
const Metric *dimension_metric(Dimension dimension);

/* What a function is used as, whatever its name. */
typedef enum {
    AS_HASH,
    AS_EQUALITY,
    AS_COMPARATOR,
    AS_SIGNAL_HANDLER,
    AS_COUNT /* also stands for none */
} FunctionRole;

const char *role_name(FunctionRole role);

typedef struct {
    const Metric *metric;
    double most; /* per call, on average */
} Budget;

/* Where something was written. The file is NULL for the command line. */
typedef struct {
    const char *file;
    guint line;
} Origin;

typedef struct {
    char *name;
    Origin origin;
    bool is_builtin;
    Pattern *pattern; /* NULL if it selects by role */
    FunctionRole role;
    Class highest;
    bool denies[CLASSED_DIMENSIONS];
    bool counts_once; /* one-time work breaks it too */
    GArray *budgets;  /* a denied metric that is no dimension has one of 0 */
} Rule;

typedef struct {
    Origin origin;
    Pattern *pattern;
    Class classes[CLASSED_DIMENSIONS];
} Override;

typedef struct {
    Origin origin;
    Pattern *pattern;
    char *rule;           /* NULL for all */
    const Metric *metric; /* likewise */
    char *reason;
} Suppression;

typedef struct {
    GPtrArray *rules, *overrides, *suppressions;
    GPtrArray *libraries;                 /* DescribedLibrary */
    guint thresholds[CLASSED_DIMENSIONS]; /* the sites from which a function is high */
    bool wants_builtin;
} Rules;

Rules *rules_new(void);
void rules_free(Rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rules, rules_free)

bool rules_add_file(Rules *rules, const char *path, GError **error);
bool rules_add_library(Rules *rules, const char *path, GError **error);
void rules_add_builtin(Rules *rules);

/* Adds a rule that asks for nothing yet. */
Rule *rules_add(Rules *rules, const char *pattern);

/* `names` are metrics, between commas or spaces. */
bool rule_deny(Rule *rule, const char *names, GError **error);
bool rule_add_budget(Rule *rule, const char *metric, const char *most, GError **error);

#endif
