#include "tool/options.h"

#include "tool/system.h"

#define HANDOVER_OPTION "--vgtimeline-handover"

enum {
    DEFAULT_MAX_PATHS = 4000000,
    HIGHEST_MAX_PATHS = 100000000,
    DEFAULT_SLICES = 5000,
    HIGHEST_SLICES = 100000000,
    MAX_FIRST_LEVEL_BYTES = 16 << 20
};
#define MAX_LAST_LEVEL_BYTES (UINT64_C(4) << 30)

Options options = {.out_file = "vgtimeline.out.%p",
                   .i1 = {32 << 10, 8, 64},
                   .d1 = {32 << 10, 8, 64},
                   .ll = {8 << 20, 16, 64},
                   .max_paths = DEFAULT_MAX_PATHS,
                   .slices = DEFAULT_SLICES,
                   .direct = True,
                   .kept_variables = ""};

/* Exactly `count` decimal numbers, separated by commas. */
static bool parse_numbers(const char *text, uint64_t *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        HChar *end;
        if (!VG_(isdigit)(*text))
            return false;
        numbers[i] = VG_(strtoull10)(text, &end);
        if (*end != (i + 1 < count ? ',' : 0))
            return false;
        text = end + 1;
    }
    return true;
}

static CacheGeometry parse_geometry(const char *argument, const char *value, uint64_t max_bytes)
{
    uint64_t numbers[3] = {0};
    if (!parse_numbers(value, numbers, 3))
        VG_(fmsg_bad_option)(argument, "expected <size>,<associativity>,<line size>\n");
    CacheGeometry geometry = {numbers[0], numbers[1], numbers[2]};
    const char *problem = cache_geometry_problem(geometry, max_bytes);
    if (problem)
        VG_(fmsg_bad_option)(argument, "%s\n", problem);
    return geometry;
}

enum {
    HANDOVER_NUMBERS = sizeof options.handover.numbers / sizeof options.handover.numbers.stream
};

static void parse_handover(const char *argument, const char *value)
{
    if (!parse_numbers(value, (uint64_t *)&options.handover.numbers, HANDOVER_NUMBERS))
        VG_(fmsg_bad_option)(argument, "only the recorder itself gives this option\n");
}

static void parse_seed(const char *argument, const char *value)
{
    options.seeded = true;
    if (!parse_numbers(value, &options.seed, 1))
        VG_(fmsg_bad_option)(argument, "expected a whole number that is not negative\n");
}

static void parse_environment(const char *argument, const char *value)
{
    options.clean_environment = !VG_(strcmp)(value, "clean");
    if (!options.clean_environment && VG_(strcmp)(value, "keep") != 0)
        VG_(fmsg_bad_option)(argument, "expected keep or clean\n");
}

Bool options_parse(const HChar *argument)
{
    const HChar *value;
    if (VG_STR_CLO(argument, "--I1", value))
        options.i1 = parse_geometry(argument, value, MAX_FIRST_LEVEL_BYTES);
    else if (VG_STR_CLO(argument, "--D1", value))
        options.d1 = parse_geometry(argument, value, MAX_FIRST_LEVEL_BYTES);
    else if (VG_STR_CLO(argument, "--LL", value))
        options.ll = parse_geometry(argument, value, MAX_LAST_LEVEL_BYTES);
    else if (VG_STR_CLO(argument, "--seed", value))
        parse_seed(argument, value);
    else if (VG_STR_CLO(argument, "--env", value))
        parse_environment(argument, value);
    else if (VG_STR_CLO(argument, "--env-keep", value))
        options.kept_variables = text_printf("%s,%s", options.kept_variables, value);
    else if (VG_STR_CLO(argument, HANDOVER_OPTION, value))
        parse_handover(argument, value);
    else
        return VG_STR_CLO(argument, "--vgtimeline-out-file", options.out_file) ||
               VG_BOOL_CLO(argument, "--wall-time", options.wall_time) ||
               VG_BOOL_CLO(argument, "--branch-sim", options.branch_sim) ||
               VG_BOOL_CLO(argument, "--data", options.data) ||
               VG_BOOL_CLO(argument, "--direct", options.direct) ||
               VG_BINT_CLO(argument, "--slices", options.slices, 0, HIGHEST_SLICES) ||
               VG_BINT_CLO(argument, "--max-paths", options.max_paths, 1, HIGHEST_MAX_PATHS) ||
               VG_STR_CLO(argument, HANDOVER_OPTION "-path", options.handover.trace_path) ||
               VG_STR_CLO(argument, HANDOVER_OPTION "-name", options.handover.first_argument);
    return True;
}

void options_print_usage(void)
{
    VG_(printf)
    ("    --vgtimeline-out-file=<file>     where to write the trace [vgtimeline.out.%%p]\n"
     "    --I1=<size>,<assoc>,<line_size>  each thread's instruction cache [32768,8,64]\n"
     "    --D1=<size>,<assoc>,<line_size>  each thread's data cache [32768,8,64]\n"
     "    --LL=<size>,<assoc>,<line_size>  the shared last-level cache [8388608,16,64]\n"
     "    --max-paths=<number>             call paths to keep apart in each process [%d]\n"
     "    --slices=<number>                calls to place in time before the shortest that\n"
     "                                     gets a place doubles [%d]\n"
     "    --branch-sim=no|yes              count branches and mispredictions [no]\n"
     "    --data=no|yes                    add accesses by data object and by thread [no]\n"
     "    --seed=<number>                  also pin all randomness, the date, the CPU count\n"
     "                                     and pids. Secrets made under it are not secret.\n"
     "    --env=keep|clean                 clean gives only a fixed PATH and LC_ALL=C [keep]\n"
     "    --env-keep=<name>,...            variables to keep under --env=clean\n"
     "    --wall-time=no|yes               add each syscall's real duration [no]\n"
     "\n"
     "  Children are followed through fork and exec, into the same trace; to stop at\n"
     "  exec, give --trace-children=no. Read the trace with: vgt report <file>\n",
     DEFAULT_MAX_PATHS, DEFAULT_SLICES);
}

void options_print_debug_usage(void)
{
    VG_(printf)
    ("    --direct=no|yes                  no leaves all of the program to VEX [yes]\n"
     "    --sanity-level=2                 also checks the IR of every translation\n");
}

static void pass_on(const char *option)
{
    VG_(addToXA)(VG_(args_for_valgrind), &option);
}

void options_hand_over(const Handover *handover)
{
    /* Drop what this image was handed, which all follows the first such option. */
    XArray *passed = VG_(args_for_valgrind);
    for (Word i = VG_(args_for_valgrind_noexecpass); i < VG_(sizeXA)(passed); i++)
        if (text_after_prefix(*(HChar **)VG_(indexXA)(passed, i), HANDOVER_OPTION "="))
            VG_(dropTailXA)(passed, VG_(sizeXA)(passed) - i);

    const uint64_t *numbers = (const uint64_t *)&handover->numbers;
    char *list = text_printf(HANDOVER_OPTION "=%lu", numbers[0]);
    for (int i = 1; i < HANDOVER_NUMBERS; i++)
        list = text_printf("%s,%lu", list, numbers[i]);
    pass_on(list);
    pass_on(text_printf(HANDOVER_OPTION "-path=%s", handover->trace_path));
    if (handover->first_argument)
        pass_on(text_printf(HANDOVER_OPTION "-name=%s", handover->first_argument));
    if (handover->numbers.log_fd)
        pass_on(text_printf("--log-fd=%lu", handover->numbers.log_fd));
    /* A banner in the middle of the program's own output would change that output. */
    pass_on("-q");
}
