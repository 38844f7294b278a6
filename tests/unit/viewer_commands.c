#include "viewer_commands.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define METRIC " {||-m reads|-m cycles|-m d1_misses|-m allocs|-m syscalls|-m wall_nanoseconds}"
#define PART " {|||||--process=2|--thread=2|--phase=main|--within=main|--within=work}"
#define FORMAT " {||--format=json|--format=xml}"
#define ROWS " {|-n 0|-n 1}"
#define PAIR "{WHOLE TRACE|TRACE WHOLE|TRACE TRACE}"
#define ANNEX(name) (1U << VGT_SECTION_##name)

const CommandLine command_lines[] = {
    {&report_command, "TRACE {|--full-names}" FORMAT,
     ANNEX(STARTUP) | ANNEX(HEAP) | ANNEX(OUTLIERS)},
    {&top_command, "TRACE {|-i|--by=object|-f main|-f take}" METRIC PART FORMAT, ANNEX(SOURCE)},
    {&top_command, "TRACE {--by=line|--by=line --self|--by=instruction}" METRIC FORMAT,
     ANNEX(SOURCE)},
    {&tree_command, "TRACE {|-b} {|-t 0|-d 3}" METRIC PART FORMAT, ANNEX(SOURCE)},
    {&events_command, "TRACE {|-s|--failed|--from=1000|--kind=wait,signal --stacks}" PART FORMAT,
     0},
    {&startup_command,
     "TRACE {|--steps|--library=libc.so.6|--until=ready|--until=spin|--process=2}" ROWS FORMAT,
     ANNEX(STARTUP)},
    {&annotate_command,
     "TRACE {|-f main|-f bump|--file=everything.c|-f main --by=instruction}" FORMAT, ANNEX(SOURCE)},
    {&stacks_command, "TRACE {|--at=1000|--at=9000|-n 200}" FORMAT, ANNEX(SLICES) | ANNEX(SOURCE)},
    {&regions_command, "TRACE {-r work|}" METRIC FORMAT, ANNEX(OUTLIERS)},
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
          "alloc_bytes=0|--exclude=allocator|--region=work|-f main|"
          "-l cycles=1%,function=main,thread=1|-l reads=0,region=work,process=1,exclude=system} "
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

char *command_line_words(const CommandLine *line, const uint8_t *choices, const char *trace,
                         const char *whole)
{
    GString *typed = g_string_new(NULL);
    const char *words = line->words, *open;
    for (guint n = 0; (open = strchr(words, '{')); n++, words = strchr(open, '}') + 1) {
        g_assert_cmpuint(n, <, MAX_CHOICES);
        g_autofree char *group = g_strndup(open + 1, strcspn(open + 1, "}"));
        g_auto(GStrv) options = g_strsplit(group, "|", 0);
        g_string_append_len(typed, words, open - words);
        g_string_append(typed, options[choices ? choices[n] % g_strv_length(options) : 0]);
    }
    g_string_append(typed, words);
    g_autofree char *trace_word = g_shell_quote(trace), *whole_word = g_shell_quote(whole);
    g_string_replace(typed, "TRACE", trace_word, 0);
    g_string_replace(typed, "WHOLE", whole_word, 0);
    return g_string_free(typed, FALSE);
}

Reply *command_line_run(const CommandLine *line, const uint8_t *choices, const char *trace,
                        const char *whole)
{
    g_autofree char *typed = command_line_words(line, choices, trace, whole);
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(typed, NULL, &words, NULL));
    Reply *reply = g_new0(Reply, 1);
    reply->typed = g_strdup_printf("vgt %s %s", line->command->name, typed);
    command_call(line->command, words, reply);
    return reply;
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
    /* GLib's ways to replace a file wait for the disk. */
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    g_assert_cmpint(write(descriptor, data, size), ==, size);
    g_assert_cmpint(ftruncate(descriptor, (off_t)size), ==, 0);
    close(descriptor);
}
