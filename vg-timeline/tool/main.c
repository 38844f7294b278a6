/* vgtimeline, the recorder: connects its parts to Valgrind's core.
 *
 * instrument.c decides what runs in translated code, and core/ keeps the counts. threads.c,
 * syscalls.c, signals.c and processes.c turn the core's hooks into events. format/records.h says
 * what the trace holds, and docs/architecture.md has the whole picture. */
#include "config.h"
#include "direct/direct.h"
#include "repeat/intercept.h"
#include "tool/branches.h"
#include "tool/caches.h"
#include "tool/instrument.h"
#include "tool/objects.h"
#include "tool/observers.h"
#include "tool/options.h"
#include "tool/processes.h"
#include "tool/signals.h"
#include "tool/threads.h"
#include "tool/timeline.h"

enum {
    AVERAGE_TRANSLATION_BYTES = 350
};

static void create_thread(ThreadId parent, ThreadId child)
{
    threads_create(parent, child);
    intercept_thread_created(parent, child);
}

static void begin_thread(ThreadId tid)
{
    static bool started;
    if (started) {
        intercept_thread_begins(tid);
        return;
    }
    started = true;
    processes_start(tid);
}

static void end_thread(ThreadId tid)
{
    intercept_thread_ends(tid);
    threads_exit(tid);
}

static void start_running(ThreadId tid, ULong blocks)
{
    Thread *thread = threads_activate(tid);
    if (thread)
        first_level_select(thread->caches);
    intercept_before_running(tid);
}

static void stop_running(ThreadId tid, ULong blocks)
{
    timeline_time_passes();
}

static void forget_memory(Addr address, SizeT bytes)
{
    objects_unmap(address, bytes);
    caches_forget_pages(address, bytes);
}

static void unmap(Addr address, SizeT bytes)
{
    forget_memory(address, bytes);
    OBSERVERS_TELL(memory_unmapped, address, bytes);
}

static void map(Addr address, SizeT bytes, Bool readable, Bool writable, Bool executable,
                ULong debug_info)
{
    forget_memory(address, bytes);
    OBSERVERS_TELL(memory_mapped, address, bytes);
}

static void raise_break(Addr address, SizeT bytes, ThreadId tid)
{
    OBSERVERS_TELL(memory_mapped, address, bytes);
}

static void lower_break(Addr address, SizeT bytes)
{
    caches_forget_pages(address, bytes);
    OBSERVERS_TELL(memory_unmapped, address, bytes);
}

static void remap(Addr from, Addr to, SizeT bytes)
{
    caches_move_pages(from, to, bytes);
    OBSERVERS_TELL(memory_mapped, to, bytes);
}

static void after_options(void)
{
    instrument_init();
    paths_set_limit(options.max_paths);
    caches_init();
    branches_init();
    direct_init();
    processes_init();
}

/* Too early to know how the process ends: see processes.c. */
static void finish(Int unused_status)
{
}

static void before_options(void)
{
    VG_(details_name)("vgtimeline");
    VG_(details_version)(PACKAGE_VERSION);
    VG_(details_description)("a deterministic profiler");
    VG_(details_copyright_author)("Copyright (C) the vgtimeline authors, and GNU GPL'd.");
    VG_(details_bug_reports_to)("the vgtimeline project");
    VG_(details_avg_translation_sizeB)(AVERAGE_TRANSLATION_BYTES);

    VG_(clo_trace_children) = True;
    /* The GDB server would leave its pipes behind a killed run. */
    VG_(clo_vgdb) = 0;
    /* The usual lock is a pipe, which costs four syscalls for each one that may block. */
    VG_(clo_fair_sched) = 2;

    VG_(basic_tool_funcs)(after_options, instrument, finish);
    VG_(needs_command_line_options)(options_parse, options_print_usage, options_print_debug_usage);
    VG_(needs_superblock_discards)(instrument_discard);
    VG_(needs_client_requests)(observers_handle_request);
    VG_(needs_syscall_wrapper)(intercept_before_kernel, intercept_after_kernel);
    VG_(track_start_client_code)(start_running);
    VG_(track_stop_client_code)(stop_running);
    VG_(track_pre_thread_first_insn)(begin_thread);
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(track_pre_thread_ll_exit)(end_thread);
    VG_(track_pre_deliver_signal)(signals_before_delivery);
    VG_(track_post_deliver_signal)(signals_after_return);
    VG_(track_new_mem_mmap)(map);
    VG_(track_die_mem_munmap)(unmap);
    VG_(track_new_mem_brk)(raise_break);
    VG_(track_die_mem_brk)(lower_break);
    VG_(track_copy_mem_remap)(remap);
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
