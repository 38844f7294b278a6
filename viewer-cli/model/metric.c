#include "model/metric.h"

#include "model/printable.h"

enum {
    FIRST_LEVEL_MISS_CYCLES = 10,
    LAST_LEVEL_MISS_CYCLES = 100
};

const Metric metrics[] = {
    {"instructions", "instructions", {.of[VGT_INSTRUCTIONS] = 1}, NULL},
    {"reads", "reads", {.of[VGT_READS] = 1}, NULL},
    {"writes", "writes", {.of[VGT_WRITES] = 1}, NULL},
    {"i1_misses", "I1 misses", {.of[VGT_I1_MISSES] = 1}, NULL},
    {"d1_misses", "D1 misses", {.of[VGT_D1_MISSES] = 1}, NULL},
    {"ll_misses", "LL misses", {.of[VGT_LL_MISSES] = 1}, NULL},
    {"cycles",
     "estimated cycles",
     {.of = {[VGT_INSTRUCTIONS] = 1,
             [VGT_REP_ITERATIONS] = 1,
             [VGT_I1_MISSES] = FIRST_LEVEL_MISS_CYCLES,
             [VGT_D1_MISSES] = FIRST_LEVEL_MISS_CYCLES,
             [VGT_LL_MISSES] = LAST_LEVEL_MISS_CYCLES}},
     NULL},
    {"pages", "first page touches", {.of[VGT_PAGES] = 1}, NULL},
    {"syscalls", "syscalls", {.of[VGT_SYSCALLS] = 1}, NULL},
    {"rep_iterations", "rep iterations", {.of[VGT_REP_ITERATIONS] = 1}, NULL},
    {"signals", "signals", {.of[VGT_SIGNALS] = 1}, NULL},
    {"file_pages", "first touches of file-backed pages", {.of[VGT_FILE_PAGES] = 1}, NULL},
    {"allocs", "allocations", {.of[VGT_ALLOCS] = 1}, NULL},
    {"alloc_bytes", "allocated bytes", {.of[VGT_ALLOC_BYTES] = 1}, NULL},
    {"locks", "lock acquisitions", {.of[VGT_LOCKS] = 1}, NULL},
    {"contended_locks", "contended lock acquisitions", {.of[VGT_CONTENDED_LOCKS] = 1}, NULL},
    {"branches", "branches", {.of[VGT_BRANCHES] = 1}, "--branch-sim=yes"},
    {"mispredictions", "mispredicted branches", {.of[VGT_MISPREDICTIONS] = 1}, "--branch-sim=yes"},
    {0},
};

const Metric wall_metric = {
    .name = "wall_nanoseconds", .noun = "real nanoseconds in syscalls", .option = WALL_TIME_OPTION};

static const char *const phase_names[VGT_PHASE_COUNT + 1] = {"loader", "constructors", "main",
                                                             "exit"};

const Metric *metric_find(const char *name, GError **error)
{
    if (g_str_equal(wall_metric.name, name))
        return &wall_metric;
    g_autoptr(GString) known = g_string_new(NULL);
    for (const Metric *metric = metrics; metric->name; metric++) {
        if (g_str_equal(metric->name, name))
            return metric;
        g_string_append_printf(known, "%s, ", metric->name);
    }
    g_string_append(known, wall_metric.name);
    g_autofree char *shown = printable_string(name);
    set_error(error, "there is no metric '%s'; choose from %s", shown, known->str);
    return NULL;
}

const char *unseen_reason(const Metric *metric)
{
    if (metric->option)
        return "branches are recorded only with --branch-sim=yes";
    if (metric_uses(metric, 1 << VGT_ALLOCS | 1 << VGT_ALLOC_BYTES))
        return "no allocator could be seen; the program may be static and stripped, or have its "
               "own";
    return "no lock functions could be seen; the program may be stripped, or have its own";
}

const char *phase_name(VgtPhase phase)
{
    return phase_names[phase];
}

bool phase_find(const char *name, VgtPhase *phase, GError **error)
{
    for (*phase = 0; *phase < VGT_PHASE_COUNT; ++*phase)
        if (g_str_equal(phase_names[*phase], name))
            return true;
    g_autofree char *shown = printable_string(name);
    g_autofree char *known = g_strjoinv(", ", (char **)phase_names);
    return set_error(error, "there is no phase '%s'; choose from %s", shown, known);
}
