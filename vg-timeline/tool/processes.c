#include "tool/processes.h"

#include "config.h"
#include "repeat/clock.h"
#include "repeat/entropy.h"
#include "repeat/initial_stack.h"
#include "repeat/intercept.h"
#include "tool/amd64.h"
#include "tool/exec_target.h"
#include "tool/instrument.h"
#include "tool/objects.h"
#include "tool/observers.h"
#include "tool/options.h"
#include "tool/phases.h"
#include "tool/summary.h"
#include "tool/system.h"
#include "tool/threads.h"
#include "tool/timeline.h"
#include "tool/trace_file.h"

enum {
    MAX_ARGUMENT_BYTES = 128 << 10,
    STANDARD_ERROR = 2
};

static uint64_t stream, streams_started;
static bool is_first_process, prints_summary;
static VgtRecord image;

/* The exec that the core is checking, if `program` is not NULL. */
static struct {
    char *program, *first_argument;
    VgtExecKind kind;
} exec;

static uint64_t newest_child_stream(void)
{
    return vgt_child_stream(stream, streams_started);
}

static void start_stream(VgtOrigin origin, uint64_t parent)
{
    image.image.origin = origin;
    image.image.parent = parent;
    streams_started = 0;
    timeline_start(stream, &image);
    OBSERVERS_TELL(stream_begins, origin == VGT_ORIGIN_FORK);
}

static void before_fork(ThreadId tid)
{
    streams_started++;
    intercept_before_fork();
}

static void after_fork_in_parent(ThreadId tid)
{
    timeline_add(&(VgtRecord){.kind = VGT_RECORD_FORK, .fork.child_stream = newest_child_stream()},
                 spending.current);
    intercept_in_parent();
    /* The child may outlive a parent that is killed. */
    writer_flush();
}

static void after_fork_in_child(ThreadId tid)
{
    uint64_t parent = stream, now = clock_now();
    stream = newest_child_stream();
    is_first_process = prints_summary = false;
    VG_(clo_verbosity) = 0;
    start_stream(VGT_ORIGIN_FORK, parent);
    threads_keep_only(tid);
    intercept_in_child(tid, stream, now);
    writer_flush();
}

void processes_init(void)
{
    /* Without a standard error, the core would claim its number and refuse it to the program. */
    if (VG_(log_output_sink) == STANDARD_ERROR)
        VG_(log_output_sink) = -1;
    const Handover *handover = &options.handover;
    if (handover->numbers.stream) {
        stream = handover->numbers.stream;
        is_first_process = handover->numbers.is_first_process;
        prints_summary = handover->numbers.prints_summary;
        /* The core has made its own copy. */
        if (handover->numbers.log_fd)
            VG_(close)((Int)handover->numbers.log_fd);
        trace_file_adopt((int)handover->numbers.trace_fd, handover->trace_path, is_first_process);
    } else {
        stream = VGT_FIRST_STREAM;
        is_first_process = true;
        prints_summary = VG_(clo_verbosity) > 0;
        trace_file_create(VG_(expand_file_name)("--vgtimeline-out-file", options.out_file));
    }
    VG_(atfork)(before_fork, after_fork_in_parent, after_fork_in_child);
}

void processes_start(ThreadId tid)
{
    entropy_start(stream);
    InitialStack stack = initial_stack_rebuild(tid);
    void *command =
        VG_(memcpy)(host_alloc(stack.command.size), stack.command.data, stack.command.size);
    image = (VgtRecord){.kind = VGT_RECORD_IMAGE,
                        .image = {.command = {command, stack.command.size},
                                  .valgrind_version = bytes_of_text(VGT_VALGRIND_VERSION),
                                  .i1_bytes = options.i1.bytes,
                                  .i1_ways = options.i1.ways,
                                  .i1_line_bytes = options.i1.line_bytes,
                                  .d1_bytes = options.d1.bytes,
                                  .d1_ways = options.d1.ways,
                                  .d1_line_bytes = options.d1.line_bytes,
                                  .ll_bytes = options.ll.bytes,
                                  .ll_ways = options.ll.ways,
                                  .ll_line_bytes = options.ll.line_bytes,
                                  .max_paths = options.max_paths,
                                  .seeded = options.seeded,
                                  .seed = options.seed,
                                  .clean_environment = options.clean_environment,
                                  .variable_count = stack.variable_count,
                                  .variable_bytes = stack.variable_bytes,
                                  .wall_time = options.wall_time,
                                  .data = options.data}};
    start_stream(options.handover.numbers.stream ? VGT_ORIGIN_EXEC : VGT_ORIGIN_FIRST,
                 options.handover.numbers.parent_stream);
    objects_init(VG_(get_IP)(tid), stack.entry);
    threads_start_first(tid, phases_init(&stack, VG_(get_IP)(tid)));
    intercept_start(tid, stream);
    writer_flush();
}

void processes_exec_failed(void)
{
    VG_(free)(exec.program);
    VG_(free)(exec.first_argument);
    exec.program = exec.first_argument = NULL;
}

static char *copy_of_program_string(const char *text)
{
    VgtBytes bytes = program_string((Addr)text, MAX_ARGUMENT_BYTES);
    return VG_(memcpy)(VG_(calloc)("vgtimeline", bytes.size + 1, 1), bytes.data, bytes.size);
}

Bool WRAP(vgPlain_should_we_trace_this_child)(const HChar *program, const HChar **arguments)
{
    ThreadId tid = VG_(get_running_tid)();
    int environment = register_get(tid, REGISTER_SYSCALL_NUMBER) == __NR_execve ? 2 : 3;
    ExecTarget target = {VGT_EXEC_SKIPPED, false};
    if (REAL(vgPlain_should_we_trace_this_child)(program, arguments))
        target = exec_target_examine(program,
                                     register_get(tid, syscall_argument_registers[environment]));
    processes_exec_failed();
    exec.program = text_printf("%s", program);
    exec.first_argument =
        arguments && !target.is_script ? copy_of_program_string(arguments[0]) : NULL;
    exec.kind = target.kind;
    return exec.kind == VGT_EXEC_TRACED;
}

/* Valgrind's messages should go on to where they went, not to wherever the program has since sent
 * its standard error. But a child that kept a pipe open would keep its reader waiting. */
static int log_to_inherit(void)
{
    struct vg_stat status;
    int fd = VG_(log_output_sink);
    if (fd <= STANDARD_ERROR || VG_(fstat)(fd, &status))
        return 0;
    bool has_reader = VKI_S_ISFIFO(status.mode) || VKI_S_ISSOCK(status.mode);
    return is_first_process || !has_reader ? system_keep_across_exec(fd) : 0;
}

/* Each Valgrind raises the limit to make room for its own descriptors. */
static void restore_descriptor_limit(void)
{
    struct vki_rlimit limit;
    if (VG_(getrlimit)(VKI_RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = (unsigned long)VG_(fd_hard_limit);
    VG_(setrlimit)(VKI_RLIMIT_NOFILE, &limit);
}

static void end_stream(VgtRecord *last_event)
{
    OBSERVERS_TELL(stream_ends);
    runs_write_strides();
    timeline_add(last_event, threads_last_place().path);
    timeline_checkpoint();
}

/* False if the trace could not be written. */
static bool finish_process(void)
{
    bool written = trace_file_finish();
    if (written && prints_summary)
        summary_print(trace_file_path(), streams_started || options.handover.numbers.stream);
    return written;
}

static void commit_to_exec(void)
{
    bool traced = exec.kind == VGT_EXEC_TRACED;
    streams_started++;
    end_stream(&(VgtRecord){.kind = VGT_RECORD_EXEC,
                            .exec = {.kind = exec.kind,
                                     .next_stream = traced ? newest_child_stream() : 0,
                                     .program = bytes_of_text(exec.program)}});
    if (!traced) {
        intercept_before_exec(NULL);
        finish_process();
        return;
    }
    Handover handover = {.numbers = {.stream = newest_child_stream(),
                                     .parent_stream = stream,
                                     .trace_fd = (uint64_t)system_keep_across_exec(trace_file_fd()),
                                     .log_fd = (uint64_t)log_to_inherit(),
                                     .is_first_process = is_first_process,
                                     .prints_summary = prints_summary},
                         .trace_path = trace_file_path(),
                         .first_argument = exec.first_argument};
    intercept_before_exec(&handover);
    options_hand_over(&handover);
    restore_descriptor_limit();
}

/* The core calls this at exit_group, at a fatal signal, and when an exec has passed its checks. */
void WRAP(vgPlain_nuke_all_threads_except)(ThreadId tid, Int reason)
{
    if (VG_(in_generated_code))
        instrument_count_until_fault(tid);
    intercept_stop();
    threads_stop_all(tid);
    if (exec.program) {
        commit_to_exec();
        processes_exec_failed();
    }
    REAL(vgPlain_nuke_all_threads_except)(tid, reason);
}

/* The core tells a tool neither the status nor the signal, so the recording ends in these two. */
static bool end_process(int status, int signal)
{
    end_stream(&(VgtRecord){.kind = VGT_RECORD_EXIT,
                            .exit = {.status = (uint8_t)status,
                                     .signal = (uint64_t)signal,
                                     .start = threads_last_place().start}});
    return finish_process();
}

void WRAP(vgPlain_client_exit)(Int status)
{
    bool written = end_process(status, 0);
    /* Only the first process's status is the recording's; a child's belongs to the program. */
    REAL(vgPlain_client_exit)(!written && is_first_process && !(uint8_t)status ? 1 : status);
}

void WRAP(vgPlain_kill_self)(Int signal)
{
    end_process(0, signal);
    REAL(vgPlain_kill_self)(signal);
}
