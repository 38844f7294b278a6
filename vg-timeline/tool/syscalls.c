#include "tool/syscalls.h"

#include <linux/mman.h>

#include "core/elf_file.h"
#include "format/syscalls.h"
#include "repeat/identity.h"
#include "tool/amd64.h"
#include "tool/observers.h"
#include "tool/phases.h"
#include "tool/processes.h"
#include "tool/system.h"
#include "tool/threads.h"
#include "tool/timeline.h"

enum {
    THREAD_NAME_BYTES = 15
};
static bool vdso_serves(UWord number, const UWord *arguments)
{
    /* REALTIME, MONOTONIC, MONOTONIC_RAW, the two COARSE clocks, BOOTTIME and TAI. */
    enum {
        VDSO_CLOCKS = 1 << 0 | 1 << 1 | 1 << 4 | 1 << 5 | 1 << 6 | 1 << 7 | 1 << 11
    };
    UInt clock = (UInt)arguments[0];
    if (number == __NR_clock_gettime || number == __NR_clock_getres)
        return clock < 16 && VDSO_CLOCKS >> clock & 1;
    return number == __NR_gettimeofday || number == __NR_time || number == __NR_getcpu;
}

/* Valgrind hides the vDSO, so the wrappers that would use it make a syscall instead. A program that
 * makes the same syscall itself does enter the kernel. */
static bool uses_vdso_natively(UWord number, const UWord *arguments, Addr end)
{
    static const char *const wrappers[] = {
        "clock_gettime",         "clock_getres",     "gettimeofday", "gettimeofday_syscall",
        "time_syscall",          "sched_getcpu",     "getcpu",       "time",
        "runtime.nanotime1",     "runtime.walltime", "time.now",     "runtime.nanotime1.abi0",
        "runtime.walltime.abi0", "time.now.abi0"};
    if (!vdso_serves(number, arguments))
        return false;
    VgtBytes name = host_function_at(end - SYSCALL_INSTRUCTION_BYTES)->name;
    if (!name.size)
        return phases_has_c_library() && syscall_number_is_constant(end, (unsigned)number);
    for (; name.size && name.data[0] == '_'; name.size--)
        name.data++;
    for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++)
        if (bytes_equal_text(name, wrappers[i]))
            return true;
    return false;
}

static void describe_arguments(VgtRecord *event, const VgtSyscall *known, const UWord *arguments)
{
    static uint8_t strings[VGT_MAX_SYSCALL_ARGUMENTS * (MAX_PATH_BYTES + IDENTITY_PATH_GROWTH + 1)];
    int64_t *fields[VGT_MAX_SYSCALL_ARGUMENTS] = {
        &event->syscall.argument0, &event->syscall.argument1, &event->syscall.argument2,
        &event->syscall.argument3, &event->syscall.argument4, &event->syscall.argument5};
    size_t count = known ? VG_(strlen)(known->arguments) : VGT_MAX_SYSCALL_ARGUMENTS, used = 0;
    for (size_t i = 0; i < VGT_MAX_SYSCALL_ARGUMENTS; i++) {
        *fields[i] = i < count ? (int64_t)arguments[i] : 0;
        if (i < count && known && known->arguments[i] == VGT_ARGUMENT_STRING) {
            VgtBytes string = program_string(arguments[i], MAX_PATH_BYTES);
            VG_(memcpy)(strings + used, string.data, string.size);
            used += identity_show_path((char *)strings + used, string.size);
            strings[used++] = 0;
        }
    }
    event->syscall.strings = (VgtBytes){strings, used};
}

void syscalls_begin(ThreadId tid, UWord number, const UWord *arguments)
{
    Thread *thread = threads_activate(tid);
    if (!thread)
        return;
    threads_end_syscall(thread, VGT_SYSCALL_INTERRUPTED, 0);
    const VgtSyscall *known = vgt_syscall(number);
    Addr end = VG_(get_IP)(tid);
    VgtRecord event;
    event.kind = VGT_RECORD_SYSCALL;
    event.syscall.number = number;
    event.syscall.vdso = uses_vdso_natively(number, arguments, end);
    describe_arguments(&event, known, arguments);
    OBSERVERS_TELL(syscall_begins, number, arguments);
    if (!event.syscall.vdso)
        timeline_count(VGT_SYSCALLS, end - SYSCALL_INSTRUCTION_BYTES);
    timeline_add(&event, spending.current);
    thread->in_syscall = true;
    thread->syscall_start = options.wall_time ? system_now() : 0;

    if (number == __NR_rt_sigreturn)
        threads_end_syscall(thread, VGT_SYSCALL_NO_RETURN, 0);
}

static void note_effects(UWord number, const UWord *arguments)
{
    if (number == __NR_prctl && (int)arguments[0] == VKI_PR_SET_NAME)
        timeline_add(
            &(VgtRecord){.kind = VGT_RECORD_THREAD_NAME,
                         .thread_name.name = program_string(arguments[1], THREAD_NAME_BYTES)},
            spending.current);
    if (number == __NR_madvise &&
        ((int)arguments[2] == MADV_DONTNEED || (int)arguments[2] == MADV_REMOVE))
        caches_forget_pages(arguments[0], arguments[1]);
}

void syscalls_end(ThreadId tid, UWord number, const UWord *arguments, long result)
{
    Thread *thread = threads_activate(tid);
    if (!thread)
        return;
    if (number == __NR_execve || number == __NR_execveat)
        processes_exec_failed();
    threads_end_syscall(thread, VGT_SYSCALL_RETURNED, result);
    if (result >= 0)
        note_effects(number, arguments);
    OBSERVERS_TELL(syscall_ends, number, arguments, result);
    thread->needs_resume = true;
}
