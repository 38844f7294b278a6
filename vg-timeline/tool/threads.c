#include "tool/threads.h"

#include "repeat/identity.h"
#include "tool/amd64.h"
#include "tool/observers.h"
#include "tool/region_requests.h"
#include "tool/system.h"
#include "tool/timeline.h"

static Thread **threads; /* by ThreadId */
static ThreadId highest_tid;
static Thread *active;
static uint32_t last_number;
static VgtPhase process_phase;
static LastPlace last_place;

static Path *root_of(Thread *thread)
{
    uint32_t region = regions_current(&thread->regions);
    Path *root = table_find(&thread->roots, pair_key(region, thread->phase));
    if (!root) {
        root = paths_add_root(thread->number, thread->phase, region);
        table_add(&thread->roots, pair_key(region, thread->phase), root);
    }
    return root;
}

static Thread *add_thread(ThreadId tid)
{
    Thread *thread = threads[tid] = host_alloc(sizeof *thread);
    highest_tid = VG_MAX(highest_tid, tid);
    if (++last_number >= VGT_MAX_ID)
        host_give_up("the program has started more threads than a trace can number");
    thread->number = last_number;
    thread->phase = process_phase;
    thread->stacks.root = root_of(thread);
    thread->caches = first_level_new_thread();
    return thread;
}

static void remove_thread(ThreadId tid)
{
    Thread *thread = threads[tid];
    threads[tid] = NULL;
    if (active == thread)
        active = NULL;
    stacks_finish(&thread->stacks);
    regions_drop(&thread->regions);
    table_clear(&thread->roots, NULL);
    first_level_free_thread(thread->caches);
    host_free(thread, sizeof *thread);
}

/* Other threads follow the process into a phase when they are next heard of. */
static void catch_up_with_phase(Thread *thread)
{
    if (thread->phase != process_phase) {
        thread->phase = process_phase;
        thread->stacks.root = root_of(thread);
    }
}

static void add_event(VgtRecordKind kind, Path *path)
{
    timeline_add(&(VgtRecord){.kind = kind}, path);
}

static void update_stack(Thread *thread, ThreadId tid)
{
    Addr sp = VG_(get_SP)(tid), ip = VG_(get_IP)(tid);
    if (!thread->stacks.current)
        stacks_start(sp, ip);
    else if (thread->arriving_signal)
        stacks_enter_handler(thread->arriving_signal, thread->interrupted_sp, sp, ip);
    else if (thread->returned_from_handler)
        stacks_return_from_handler(sp, ip);
    else
        stacks_resume(sp, ip);
    if (thread->arriving_signal)
        identity_translate_signal(register_get(tid, REGISTER_ARGUMENT1));
    thread->arriving_signal = 0;
    thread->needs_resume = thread->returned_from_handler = false;
}

Thread *threads_activate(ThreadId tid)
{
    Thread *thread = threads ? threads[tid] : NULL;
    if (!thread)
        return NULL;
    if (thread != active) {
        paths_report_gains();
        active = thread;
        catch_up_with_phase(thread);
        stacks_select(&thread->stacks);
        if (!thread->stacks.current)
            update_stack(thread, tid);
        add_event(VGT_RECORD_THREAD_SWITCH, spending.current);
        OBSERVERS_TELL(thread_resumes, thread);
        region_requests_catch_up();
    }
    if (thread->needs_resume)
        update_stack(thread, tid);
    return thread;
}

Thread *threads_active(void)
{
    return active;
}

void threads_start_first(ThreadId tid, VgtPhase phase)
{
    threads = host_alloc(VG_N_THREADS * sizeof(Thread *));
    process_phase = phase;
    active = add_thread(tid);
    stacks_select(&active->stacks);
    update_stack(active, tid);
    add_event(VGT_RECORD_PHASE, spending.current);
    OBSERVERS_TELL(thread_begins, NULL, active);
}

void threads_create(ThreadId parent, ThreadId child)
{
    if (parent == VG_INVALID_THREADID || !threads_activate(parent))
        return;
    VgtRecord event = {.kind = VGT_RECORD_THREAD_START};
    event.thread_start.thread = add_thread(child)->number;
    timeline_add(&event, spending.current);
    OBSERVERS_TELL(thread_begins, active, threads[child]);
}

void threads_end_syscall(Thread *thread, VgtSyscallOutcome outcome, int64_t result)
{
    if (!thread->in_syscall)
        return;
    thread->in_syscall = false;
    VgtRecord event;
    event.kind = VGT_RECORD_SYSCALL_END;
    event.syscall_end.outcome = outcome;
    event.syscall_end.result = result;
    event.syscall_end.wall_nanoseconds =
        thread->syscall_start ? system_now() - thread->syscall_start : 0;
    timeline_add(&event, stacks_path_of(&thread->stacks));
}

static void end_thread(ThreadId tid)
{
    Thread *thread = threads[tid];
    catch_up_with_phase(thread);
    Path *path = stacks_path_of(&thread->stacks);
    Addr ip = VG_(get_IP)(tid) - (thread->in_syscall ? SYSCALL_INSTRUCTION_BYTES : 0);
    const Function *function = path->parent ? code_call_by_id(path->call)->callee : NULL;
    bool inside = function && function == host_function_at(ip);
    last_place = (LastPlace){path, inside ? function_start_of(function, ip) : 0};
    threads_end_syscall(thread, VGT_SYSCALL_NO_RETURN, 0);
    stacks_end_slices(&thread->stacks);
    OBSERVERS_TELL(thread_ends, thread);
    add_event(VGT_RECORD_THREAD_END, path);
    remove_thread(tid);
}

void threads_exit(ThreadId tid)
{
    /* The core also reports a thread that the kernel refused to start. */
    if (!threads || !threads[tid])
        return;
    if (threads[tid]->stacks.current)
        threads_activate(tid);
    end_thread(tid);
}

VgtPhase threads_phase(void)
{
    return process_phase;
}

void threads_enter_phase(VgtPhase phase, bool just_called)
{
    process_phase = active->phase = phase;
    stacks_change_root(root_of(active), just_called);
    add_event(VGT_RECORD_PHASE, spending.current);
}

void threads_follow_regions(void)
{
    stacks_change_root(root_of(active), false);
}

void threads_keep_only(ThreadId tid)
{
    for (ThreadId other = 1; other <= highest_tid; other++)
        if (other != tid && threads[other])
            remove_thread(other);
    active->number = last_number = 1;
    active->in_syscall = false;
    table_clear(&active->roots, NULL);
    caches_make_cold(active->caches);
    stacks_restart_slices();
    threads_enter_phase(process_phase, false);
    OBSERVERS_TELL(thread_begins, NULL, active);
}

/* VG_INVALID_THREADID if there is no other. */
static ThreadId oldest_but(ThreadId spared)
{
    ThreadId oldest = VG_INVALID_THREADID;
    for (ThreadId tid = 1; tid <= highest_tid; tid++)
        if (tid != spared && threads[tid] &&
            (oldest == VG_INVALID_THREADID || threads[tid]->number < threads[oldest]->number))
            oldest = tid;
    return oldest;
}

void threads_stop_all(ThreadId tid)
{
    if (!threads_activate(tid))
        return;
    /* Not in order of ThreadId: which one a thread gets depends on how soon others were gone. */
    for (ThreadId other; (other = oldest_but(tid)) != VG_INVALID_THREADID;)
        end_thread(other);
    end_thread(tid);
}

LastPlace threads_last_place(void)
{
    return last_place;
}
