/* The recorder's command-line options. */
#ifndef VGT_TOOL_OPTIONS_H
#define VGT_TOOL_OPTIONS_H

#include <stdbool.h>

#include "core/cache.h"
#include "tool/valgrind.h"

/* What a recorder hands to its successor across exec, as options that users never give. */
typedef struct {
    /* Passed on as one list, so all members have one type. */
    struct {
        uint64_t stream, parent_stream; /* `stream` is 0 in the run's first image */
        uint64_t trace_fd, directory_fd;
        uint64_t log_fd; /* 0 if the log is not inherited */
        uint64_t is_first_process, prints_summary;
        uint64_t logical_id, logical_parent_id;
        uint64_t signal_mask;
        uint64_t time, cpu_time, timer_values[3], timer_intervals[3];
    } numbers;
    const char *trace_path;
    const char *first_argument; /* argv[0], which Valgrind would replace; may be NULL */
} Handover;

typedef struct {
    const char *out_file;
    CacheGeometry i1, d1, ll;
    uint32_t max_paths, slices;
    bool seeded, clean_environment;
    Bool wall_time, data, branch_sim, direct;
    uint64_t seed;
    const char *kept_variables; /* names, separated by commas */
    Handover handover;
} Options;

extern Options options;

Bool options_parse(const HChar *argument);
void options_print_usage(void);
void options_print_debug_usage(void);

/* Sets the options that the next image's Valgrind is started with. */
void options_hand_over(const Handover *handover);

#endif
