/* How far a metric may rise, as users write it on the command line or in a rules file. */
#ifndef VGT_ANALYSIS_DIFF_LIMITS_H
#define VGT_ANALYSIS_DIFF_LIMITS_H

#include "analysis/diff/scope.h"

typedef struct {
    Focus focus; /* with the metric */
    bool is_relative;
    uint64_t most;           /* an amount, or billionths of a percent */
    char *name;              /* "instructions=1% in phase main" */
    char *function, *region; /* own the focus's, if the limit has its own */
} Limit;

/* An array of Limits. */
GArray *limits_new(void);

/* Each limit is narrowed as `defaults` is, in whatever way it does not say itself. */

/* METRIC=N or METRIC=N%, and then any of ",phase=P", ",function=F" and so on. */
bool limits_add_option(GArray *limits, const char *text, const Focus *defaults, GError **error);

/* Fails if the file has none. */
bool limits_add_file(GArray *limits, const char *path, const Focus *defaults, GError **error);

/* The largest rise from `old` that keeps to the limit. */
uint64_t limit_allowance(const Limit *limit, uint64_t old);

#endif
