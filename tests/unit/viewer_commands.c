#include "viewer_commands.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_CPU_SECONDS = 20,
    MAX_WAITING_SECONDS = 600,
    MAX_RESIDENT_KIB = 512 << 10,
    MAX_OUTPUT_BYTES = 64 << 20,
    /* Sanitizers exit with 1, which is also a verdict. */
    STATUS_OFFSET = 100
};

/* A small quarantine keeps forks cheap. */
const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "quarantine_size_mb=8:max_allocation_size_mb=256:malloc_context_size=6";
}

#define METRIC " {||-m reads|-m cycles|-m d1_misses|-m allocs|-m syscalls|-m wall_nanoseconds}"
#define PART " {|||||--process=2|--thread=2|--phase=main|--within=main|--within=work}"
#define FORMAT " {||--format=json|--format=xml}"
#define ROWS " {|-n 0|-n 1}"
#define PAIR "{WHOLE TRACE|TRACE WHOLE|TRACE TRACE}"
#define ANNEX(name) (1U << VGT_SECTION_##name)

const CommandLine command_lines[] = {
    {&report_command, "TRACE {|--full-names}" FORMAT, ANNEX(STARTUP) | ANNEX(HEAP)},
    {&top_command, "TRACE {|-i|--by=object|-f main|-f take}" METRIC PART FORMAT, ANNEX(SOURCE)},
    {&top_command, "TRACE {--by=line|--by=line --self|--by=instruction}" METRIC FORMAT,
     ANNEX(SOURCE)},
    {&tree_command, "TRACE {|-b} {|-t 0|-d 3}" METRIC PART FORMAT, ANNEX(SOURCE)},
    {&events_command, "TRACE {|-s|--failed|--from=1000}" PART FORMAT, 0},
    {&startup_command,
     "TRACE {|--steps|--library=libc.so.6|--until=ready|--until=spin|--process=2}" ROWS FORMAT,
     ANNEX(STARTUP)},
    {&annotate_command,
     "TRACE {|-f main|-f bump|--file=everything.c|-f main --by=instruction}" FORMAT, ANNEX(SOURCE)},
    {&stacks_command, "TRACE {|--at=1000|--at=9000|-n 200}" FORMAT, ANNEX(SLICES) | ANNEX(SOURCE)},
    {&regions_command, "TRACE {-r work|}" METRIC FORMAT, ANNEX(SLICES)},
    {&heap_command,
     "TRACE {||--show=tree|--show=exit|--show=short-lived|--show=reallocs|--show=stacks|"
     "--show=snapshots|--at=90%|--snapshot=1} {||--mapped|--system-code}" FORMAT,
     ANNEX(HEAP)},
    {&memory_command,
     "TRACE {||--object=counters|--object=take|--object=table} {|-m accesses|--numa-nodes=3}" ROWS
         FORMAT,
     ANNEX(DATA) | ANNEX(VARIABLES)},
    {&sharing_command, "TRACE {|--system-code --min-bounces=16|--object=counters}" ROWS FORMAT,
     ANNEX(DATA) | ANNEX(VARIABLES)},
    {&signatures_command, "TRACE {|--in=t*|--class=high}" ROWS FORMAT,
     ANNEX(SITES) | ANNEX(SOURCE)},
    {&check_command,
     "TRACE {--in=take --deny=allocs||--in=* --class=low|--in=main --budget=syscalls=1} "
     "{|--format=gcc|--format=json|--format=sarif|--format=junit}",
     ANNEX(SITES) | ANNEX(SOURCE)},
    {&diff_command,
     PAIR " {|-l instructions=0|-l allocs=1%,phase=main|-l "
          "alloc_bytes=0|--exclude=allocator|--region=work|-f main} "
          "{|--by=owner,phase,library,region,function,line,path} "
          "{|--format=json|--format=markdown|--format=junit}",
     ANNEX(STARTUP) | ANNEX(HEAP) | ANNEX(SOURCE)},
    {&baseline_command, "TRACE", ANNEX(STARTUP) | ANNEX(SOURCE)},
    {&html_command, "{TRACE|TRACE|WHOLE TRACE} -o - {|--max-events=10}", ~0U},
    {&graph_command, "{TRACE|WHOLE TRACE} {|-f main|-n 0|--color=object|--color=signature}",
     ANNEX(SITES) | ANNEX(SOURCE)},
    {&graph_command, "TRACE --libraries {|--process=2}", ANNEX(STARTUP)},
    {&export_command, "TRACE --to={folded|speedscope|pprof} {|--max-stacks=5}" METRIC PART,
     ANNEX(SOURCE)},
    {&export_command, "TRACE --to={callgrind|cachegrind}" PART, ANNEX(SOURCE)},
    {&export_command, "TRACE --to=massif", ANNEX(HEAP)},
    {&export_command, "TRACE --to={chrome|speedscope-timeline}",
     ANNEX(SLICES) | ANNEX(STARTUP) | ANNEX(HEAP)},
    {&export_command, "TRACE --to=xml", ANNEX(DATA)},
    {&dump_command, "TRACE", 0},
    {0},
};

static char *make_choices(const char *words, GRand *dice)
{
    GString *typed = g_string_new(NULL);
    for (const char *open; (open = strchr(words, '{')); words = strchr(open, '}') + 1) {
        g_autofree char *group = g_strndup(open + 1, strcspn(open + 1, "}"));
        g_auto(GStrv) choices = g_strsplit(group, "|", 0);
        g_string_append_len(typed, words, open - words);
        g_string_append(typed, choices[dice ? g_rand_int(dice) % g_strv_length(choices) : 0]);
    }
    return g_string_free(g_string_append(typed, words), FALSE);
}

static void set_cap(int resource, rlim_t cap)
{
    g_assert_cmpint(setrlimit(resource, &(struct rlimit){cap, cap}), ==, 0);
}

G_GNUC_NORETURN static void run_in_child(const Command *command, char **words, int out, int err)
{
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    set_cap(RLIMIT_CPU, MAX_CPU_SECONDS);
    set_cap(RLIMIT_FSIZE, MAX_OUTPUT_BYTES);
    set_cap(RLIMIT_CORE, 0);
    alarm(MAX_WAITING_SECONDS);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    _exit(STATUS_OFFSET + command_run(command, words));
}

static GString *read_and_close(int descriptor)
{
    size_t size = lseek(descriptor, 0, SEEK_END);
    GString *text = g_string_set_size(g_string_new(NULL), size);
    g_assert_cmpint(pread(descriptor, text->str, size, 0), ==, size);
    close(descriptor);
    return text;
}

Reply *command_line_run(const CommandLine *line, GRand *dice, const char *trace, const char *whole)
{
    g_autofree char *chosen = make_choices(line->words, dice);
    g_autoptr(GString) typed = g_string_new(chosen);
    g_autofree char *trace_word = g_shell_quote(trace), *whole_word = g_shell_quote(whole);
    g_string_replace(typed, "TRACE", trace_word, 0);
    g_string_replace(typed, "WHOLE", whole_word, 0);
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(typed->str, NULL, &words, NULL));

    int out = memfd_create("out", 0), err = memfd_create("err", 0), status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        run_in_child(line->command, words, out, err);
    struct rusage usage;
    g_assert_cmpint(wait4(child, &status, 0, &usage), ==, child);
    Reply reply = {g_strdup_printf("vgt %s %s", line->command->name, typed->str),
                   WEXITSTATUS(status) - STATUS_OFFSET, read_and_close(out), read_and_close(err)};
    if (reply.status < STATUS_FINE || usage.ru_maxrss > MAX_RESIDENT_KIB)
        g_error("%s: wait status %#x, %ld KiB\n%s", reply.typed, status, usage.ru_maxrss,
                reply.err->str);
    return g_memdup2(&reply, sizeof reply);
}

void reply_free(Reply *reply)
{
    g_free(reply->typed);
    g_string_free(reply->out, TRUE);
    g_string_free(reply->err, TRUE);
    g_free(reply);
}

char *scratch_file_new(void)
{
    char *path;
    int descriptor = g_file_open_tmp("vgt-test-XXXXXX.vgt", &path, NULL);
    g_assert_cmpint(descriptor, >=, 0);
    close(descriptor);
    return path;
}

void scratch_file_fill(const char *path, GBytes *content)
{
    size_t size;
    const char *data = g_bytes_get_data(content, &size);
    g_assert_true(g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                           0600, NULL));
}
