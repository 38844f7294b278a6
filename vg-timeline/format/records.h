/* Every kind of record in a trace, with its fields. The structures, the encoder and the decoder
 * all come from this table. chunk.h describes the file around the records.
 *
 * A stream holds the records of one image: a process from its start, fork or exec to its end or
 * next exec. Streams stand alone. Ids are local to a stream, start at 1, may have holes, and are
 * defined before their first use. An `offset` is an address as the object's ELF file numbers it,
 * or the plain address in generated code. Names and paths are bytes, not text.
 *
 * Field types:
 *   NUMBER  unsigned LEB128
 *   SIGNED  zigzag LEB128
 *   DELTA   zigzag difference from this field in the chunk's previous record of its kind, or 0
 *   BYTES   a NUMBER length, then that many bytes
 *   COSTS   a NUMBER with one bit for each metric that is not 0, then those values as NUMBERs
 */
#ifndef VGT_FORMAT_RECORDS_H
#define VGT_FORMAT_RECORDS_H

#include "format/data_records.h"
#include "format/heap_records.h"
#include "format/site_records.h"
#include "format/slice_records.h"
#include "format/source_records.h"
#include "format/startup_records.h"

/* X(IDENTIFIER, member, section). A row's position is the kind's number: only append. */
#define VGT_RECORD_KINDS(X)                        \
    X(IMAGE, image, PROFILE)                       \
    X(OBJECT, object, PROFILE)                     \
    X(FUNCTION, function, PROFILE)                 \
    X(CALL, call, PROFILE)                         \
    X(REGION, region, PROFILE)                     \
    X(ROOT, root, PROFILE)                         \
    X(PATH, path, PROFILE)                         \
    X(RUN, run, PROFILE)                           \
    X(PATH_COST, path_cost, PROFILE)               \
    X(RUN_COUNT, run_count, PROFILE)               \
    X(INSTRUCTION_COST, instruction_cost, PROFILE) \
    X(CHECKPOINT, checkpoint, PROFILE)             \
    X(SYSCALL, syscall, TIMELINE)                  \
    X(SYSCALL_END, syscall_end, TIMELINE)          \
    X(SIGNAL, signal, TIMELINE)                    \
    X(SIGNAL_END, signal_end, TIMELINE)            \
    X(THREAD_START, thread_start, TIMELINE)        \
    X(THREAD_SWITCH, thread_switch, TIMELINE)      \
    X(THREAD_NAME, thread_name, TIMELINE)          \
    X(THREAD_END, thread_end, TIMELINE)            \
    X(PHASE, phase, TIMELINE)                      \
    X(FORK, fork, TIMELINE)                        \
    X(EXEC, exec, TIMELINE)                        \
    X(EXIT, exit, TIMELINE)                        \
    X(WAIT, wait, TIMELINE)                        \
    X(INPUT, input, TIMELINE)                      \
    X(MARK, mark, TIMELINE)                        \
    X(REGION_BEGIN, region_begin, TIMELINE)        \
    X(REGION_END, region_end, TIMELINE)            \
    X(PACKED_PATHS, packed_paths, PROFILE)         \
    X(PACKED_COSTS, packed_costs, PROFILE)         \
    VGT_SLICE_RECORD_KINDS(X)                      \
    VGT_STARTUP_RECORD_KINDS(X)                    \
    VGT_HEAP_RECORD_KINDS(X)                       \
    VGT_DATA_RECORD_KINDS(X)                       \
    VGT_SOURCE_RECORD_KINDS(X)                     \
    VGT_SITE_RECORD_KINDS(X)

/* ---- The profile: definitions ---- */

typedef enum {
    VGT_ORIGIN_FIRST,
    VGT_ORIGIN_FORK,
    VGT_ORIGIN_EXEC
} VgtOrigin;

/* A stream's first record. `parent` is the stream whose FORK or EXEC event names this one, or 0.
 * `command` holds the arguments, each ended by a NUL. `seed` counts if `seeded` is 1.
 * `variable_bytes` leaves out the values of PWD, OLDPWD and _, which cannot affect the counts.
 * `baseline` is 1 if `vgt baseline` has cut the stream down: of its timeline only phases, inputs,
 * thread names, forks and the end remain, and of its annexes only the steps of start-up. */
#define VGT_FIELDS_IMAGE(F)      \
    F(NUMBER, origin)            \
    F(NUMBER, parent)            \
    F(BYTES, command)            \
    F(BYTES, valgrind_version)   \
    F(NUMBER, i1_bytes)          \
    F(NUMBER, i1_ways)           \
    F(NUMBER, i1_line_bytes)     \
    F(NUMBER, d1_bytes)          \
    F(NUMBER, d1_ways)           \
    F(NUMBER, d1_line_bytes)     \
    F(NUMBER, ll_bytes)          \
    F(NUMBER, ll_ways)           \
    F(NUMBER, ll_line_bytes)     \
    F(NUMBER, max_paths)         \
    F(NUMBER, seeded)            \
    F(NUMBER, seed)              \
    F(NUMBER, clean_environment) \
    F(NUMBER, variable_count)    \
    F(NUMBER, variable_bytes)    \
    F(NUMBER, wall_time)         \
    F(NUMBER, data)              \
    F(NUMBER, baseline)

typedef enum {
    VGT_OBJECT_LIBRARY,
    VGT_OBJECT_PROGRAM,
    VGT_OBJECT_LOADER,
    VGT_OBJECT_GENERATED /* all code outside ELF files; no path */
} VgtObjectKind;

/* One load of a file. Address in the process = offset + bias. */
#define VGT_FIELDS_OBJECT(F) \
    F(DELTA, id) F(NUMBER, kind) F(BYTES, file) F(BYTES, build_id) F(NUMBER, bias)

typedef enum {
    VGT_FUNCTION_NAMED,     /* `name` is its symbol, still mangled */
    VGT_FUNCTION_UNNAMED,   /* bounded by unwind tables or by its neighbours */
    VGT_FUNCTION_PLT,       /* a section of PLT stubs */
    VGT_FUNCTION_GENERATED, /* all of the generated-code object */
    /* The rest have no code and no object. Each stands directly under a root. */
    VGT_FUNCTION_SIGNAL,    /* parent of a handler; `offset` is the signal's number */
    VGT_FUNCTION_COROUTINE, /* parent of code on a stack that the program switched to */
    VGT_FUNCTION_PATH_LIMIT /* parent of calls whose paths did not fit in `max_paths` */
} VgtFunctionKind;

/* `aliases` holds the other symbols at its address, each ended by a NUL. */
#define VGT_FIELDS_FUNCTION(F) \
    F(DELTA, id)               \
    F(NUMBER, kind)            \
    F(NUMBER, object) F(DELTA, offset) F(NUMBER, size) F(BYTES, name) F(BYTES, aliases)

typedef enum {
    VGT_CALL_PLAIN, /* a call instruction */
    VGT_CALL_JUMP,  /* a tail call, or any other move into another function */
    VGT_CALL_ENTRY  /* the start of a thread, handler or coroutine; `caller` is 0 */
} VgtCallKind;

/* An instruction in function `caller`, `site` bytes from its start, and one function it reached. */
#define VGT_FIELDS_CALL(F) \
    F(DELTA, id) F(NUMBER, kind) F(DELTA, caller) F(NUMBER, site) F(DELTA, callee)

/* A region's name, inside the region `parent` unless that is 0. * A later record with the same id
 * renames it, as Callgrind's dumps name what came before them. */
#define VGT_FIELDS_REGION(F) F(DELTA, id) F(NUMBER, parent) F(BYTES, name)

/* The empty path of one thread in one phase, inside `region` unless that is 0. Roots and paths
 * share their ids. Threads are numbered from 1 in each stream, in order of creation. A root has no
 * cost of its own. */
#define VGT_FIELDS_ROOT(F) F(DELTA, id) F(NUMBER, thread) F(NUMBER, phase) F(NUMBER, region)

/* Path `id - parent_distance`, extended by one call.
 *
 * Cycles are folded without forgetting who is on the stack. A call that is already on the path
 * gives a path marked `reentry`, and a further such call replaces that last step instead of
 * extending it. So a path holds exactly the calls that are on the real stack, each at least once,
 * and ends in the running function. A re-entry's true caller is its CALL's `caller`, which need
 * not be the parent's function; the same goes for the children of VGT_FUNCTION_PATH_LIMIT. */
#define VGT_FIELDS_PATH(F) F(DELTA, id) F(NUMBER, parent_distance) F(DELTA, call) F(NUMBER, reentry)

/* Neighbouring instructions of one function that execute together, from `start` bytes into it.
 * `instructions` has three bytes for each: length and flags, reads, writes. */
#define VGT_FIELDS_RUN(F) F(DELTA, id) F(DELTA, function) F(DELTA, start) F(BYTES, instructions)

enum {
    VGT_RUN_ENTRY_BYTES = 3,
    VGT_RUN_LENGTH_MASK = 0x3f,
    VGT_RUN_ITERATES = 0x40,  /* adds 1 to rep_iterations */
    VGT_RUN_UNFINISHED = 0x80 /* adds nothing to instructions: another run retires it */
};

/* ---- The profile: costs ----
 * Each adds to what came before, and counts only once a CHECKPOINT follows it. Path costs add up
 * to the last checkpoint's totals. So do run counts and instruction costs, taken together. */

/* Self cost, and how often the path was entered. */
#define VGT_FIELDS_PATH_COST(F) F(DELTA, path) F(NUMBER, calls) F(COSTS, costs)
#define VGT_FIELDS_RUN_COUNT(F) F(DELTA, run) F(NUMBER, count)
/* What no run implies, for the instruction `start` bytes into a function. */
#define VGT_FIELDS_INSTRUCTION_COST(F) F(DELTA, function) F(DELTA, start) F(COSTS, costs)
/* `unseen` has a bit for each metric that could not be observed, and whose 0 means nothing. */
#define VGT_FIELDS_CHECKPOINT(F) F(COSTS, totals) F(NUMBER, unseen)

/* ---- The profile: paths in bulk ----
 * Sealing writes these in place of most PATH and PATH_COST records, since they compress better and
 * load faster. `rows` has NUMBERs for the paths with ids from `first` up, one path after another.
 */

/* A row is `2 * parent_distance + reentry`, then the zigzag difference of `call` from that of the
 * row before, or from 0. */
#define VGT_FIELDS_PACKED_PATHS(F) F(DELTA, first) F(BYTES, rows)
/* A row has a value for each bit of `columns`: bit 0 is `calls`, and bit 1 + n is metric n. */
#define VGT_FIELDS_PACKED_COSTS(F) F(DELTA, first) F(NUMBER, columns) F(BYTES, rows)

/* ---- The timeline ----
 * Every event starts with the path on which it happened, whose root gives thread and phase, and
 * with what the whole process spent since the stream's previous event. A SYSCALL's or SIGNAL's
 * own count is part of its `elapsed`. A whole stream ends with EXIT or EXEC. */

#define VGT_EVENT_FIELDS(F) F(DELTA, path) F(COSTS, elapsed)

/* `vdso` marks a call that natively never enters the kernel; it is not counted in `syscalls`.
 * Arguments that the call does not take are 0. `strings` holds each string argument in turn, ended
 * by a NUL, and empty if it could not be read.
 *
 * Here and in results, process and thread ids are logical ones, the same in every run, from
 * VGT_FIRST_LOGICAL_ID up; and `time` returns 0 unless the calendar is seeded. */
#define VGT_FIELDS_SYSCALL(F) \
    VGT_EVENT_FIELDS(F)       \
    F(NUMBER, number)         \
    F(NUMBER, vdso)           \
    F(SIGNED, argument0)      \
    F(SIGNED, argument1)      \
    F(SIGNED, argument2)      \
    F(SIGNED, argument3)      \
    F(SIGNED, argument4)      \
    F(SIGNED, argument5)      \
    F(BYTES, strings)

enum {
    VGT_FIRST_LOGICAL_ID = 5000000, /* the first process; above any id that the kernel gives */
    VGT_OUTSIDE_ID =
        VGT_FIRST_LOGICAL_ID - 9 /* the lowest of those for processes outside the run */
};

typedef enum {
    VGT_SYSCALL_RETURNED,    /* `result` is valid; -4095 to -1 are error numbers */
    VGT_SYSCALL_INTERRUPTED, /* a handler runs, and the call is then made again */
    VGT_SYSCALL_NO_RETURN    /* exit, exec, rt_sigreturn, or the thread died inside it */
} VgtSyscallOutcome;

/* Ends the thread's open SYSCALL. Other threads' events may lie between the two.
 * `wall_nanoseconds` is the real time between them if the image's `wall_time` is 1, else 0. It is
 * no part of a trace's digest. */
#define VGT_FIELDS_SYSCALL_END(F) \
    VGT_EVENT_FIELDS(F) F(NUMBER, outcome) F(SIGNED, result) F(NUMBER, wall_nanoseconds)

/* X(IDENTIFIER, name) */
#define VGT_WAIT_REASONS(X)                                              \
    X(FUTEX, "futex")   /* a lock, condition, semaphore or barrier */    \
    X(THREAD, "thread") /* a futex that a thread's end clears: a join */ \
    X(SLEEP, "sleep")                                                    \
    X(READ, "read")   /* for data or a connection */                     \
    X(WRITE, "write") /* for room */                                     \
    X(POLL, "poll")   /* the poll, select and epoll families */          \
    X(SIGNAL, "signal")                                                  \
    X(CHILD, "child")                                                    \
    X(UNMODELLED, "unmodelled") /* in the kernel, while other threads were let run */

typedef enum {
#define X(identifier, name) VGT_WAIT_##identifier,
    VGT_WAIT_REASONS(X)
#undef X
    VGT_WAIT_REASON_COUNT
} VgtWaitReason;

typedef enum {
    VGT_WOKEN_BY_THREAD,
    VGT_WOKEN_BY_TIME, /* its time-out, or a timer */
    VGT_WOKEN_BY_SIGNAL,
    VGT_WOKEN_BY_OUTSIDE, /* another process, or the kernel */
    VGT_WOKEN_NEVER,      /* the process ended first */
    VGT_WOKEN_COUNT
} VgtWoken;

/* The thread's open SYSCALL has waited, for `nanoseconds` of virtual time. One call can wait
 * several times. `waker` is the path on which a thread of this process ended the wait, or 0. A wait
 * for the outside is recorded even if that was ready at once, so that the trace does not depend on
 * it. */
#define VGT_FIELDS_WAIT(F) \
    VGT_EVENT_FIELDS(F) F(NUMBER, reason) F(NUMBER, woken) F(NUMBER, waker) F(NUMBER, nanoseconds)

/* X(IDENTIFIER, name, what it is, the option that pins it or NULL) */
#define VGT_INPUT_KINDS(X)                                                           \
    X(ENTROPY, "entropy", "real entropy", "--seed=N")                                \
    X(DATE, "date", "the real date", "--seed=N")                                     \
    X(PID, "pid", "a real process or thread id", "--seed=N")                         \
    X(CPUS, "cpus", "the number of CPUs", "--seed=N")                                \
    X(USAGE, "usage", "the real use of memory or time", "--seed=N")                  \
    X(MACHINE, "machine", "a file under /proc or /sys", NULL)                        \
    X(OUTSIDE_IO, "outside_io", "the timing of outside input or output", NULL)       \
    X(OUTSIDE_TIME, "outside_time", "real time spent waiting for the outside", NULL) \
    X(OUTSIDE_SIGNAL, "outside_signal", "a signal from outside", NULL)               \
    X(CHILD, "child", "the timing of a child process", NULL)                         \
    X(UNMODELLED_WAIT, "unmodelled_wait", "a wait that is not modelled", NULL)

typedef enum {
#define X(identifier, name, meaning, option) VGT_INPUT_##identifier,
    VGT_INPUT_KINDS(X)
#undef X
    VGT_INPUT_KIND_COUNT
} VgtInputKind;

/* The program took something that can differ between runs. Recorded once for each kind and path. */
#define VGT_FIELDS_INPUT(F) VGT_EVENT_FIELDS(F) F(NUMBER, kind)

/* A delivery to a handler. `path` is the interrupted code. */
#define VGT_FIELDS_SIGNAL(F) VGT_EVENT_FIELDS(F) F(NUMBER, number) F(NUMBER, alternate_stack)
/* `returned` is 1 for rt_sigreturn, and 0 if the handler was left by a jump. */
#define VGT_FIELDS_SIGNAL_END(F) VGT_EVENT_FIELDS(F) F(NUMBER, number) F(NUMBER, returned)

/* `path` is the creator's. A stream's first thread has no such event. */
#define VGT_FIELDS_THREAD_START(F) VGT_EVENT_FIELDS(F) F(NUMBER, thread)
/* `path` is that of the thread that runs from now on. */
#define VGT_FIELDS_THREAD_SWITCH(F) VGT_EVENT_FIELDS(F)
#define VGT_FIELDS_THREAD_NAME(F) VGT_EVENT_FIELDS(F) F(BYTES, name)
#define VGT_FIELDS_THREAD_END(F) VGT_EVENT_FIELDS(F)

/* The process enters the phase of `path`. Every stream's timeline starts with one. */
#define VGT_FIELDS_PHASE(F) VGT_EVENT_FIELDS(F)

#define VGT_FIELDS_MARK(F) VGT_EVENT_FIELDS(F) F(BYTES, name)
/* An instance of `region` begins or ends. A thread's instances nest, and end with it. `path` is the
 * one on which the thread goes on. `request` counts if `has_request` is 1. */
#define VGT_FIELDS_REGION_BEGIN(F) \
    VGT_EVENT_FIELDS(F) F(NUMBER, region) F(NUMBER, has_request) F(DELTA, request)
/* `unfinished` is 1 if its thread ended first. */
#define VGT_FIELDS_REGION_END(F) VGT_EVENT_FIELDS(F) F(NUMBER, unfinished)
/* The mark that stands for the first request to end a region when none is open. */
#define VGT_STRAY_END_MARK "[region end without a begin]"

#define VGT_FIELDS_FORK(F) VGT_EVENT_FIELDS(F) F(NUMBER, child_stream)

typedef enum {
    VGT_EXEC_TRACED,     /* continues in `next_stream` */
    VGT_EXEC_PRIVILEGED, /* the rest are gaps: setuid, setgid or file capabilities */
    VGT_EXEC_FOREIGN,    /* not an amd64 program */
    VGT_EXEC_UNREADABLE, /* may be executed but not read */
    VGT_EXEC_VALGRIND,   /* Valgrind cannot run itself */
    VGT_EXEC_SKIPPED,    /* by --trace-children=no or --trace-children-skip */
    VGT_EXEC_CONFINED    /* a new Valgrind could not start: a chroot, a memory limit */
} VgtExecKind;

#define VGT_FIELDS_EXEC(F) \
    VGT_EVENT_FIELDS(F) F(NUMBER, kind) F(NUMBER, next_stream) F(BYTES, program)

/* The process ends with `status`, or by `signal` if that is not 0. `path` is the stack of the
 * thread that ended it, which stood `start` bytes into the path's last function. */
#define VGT_FIELDS_EXIT(F) VGT_EVENT_FIELDS(F) F(NUMBER, status) F(NUMBER, signal) F(NUMBER, start)

#endif
