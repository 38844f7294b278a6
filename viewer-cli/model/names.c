#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* glibc's names of errors and signals */
#endif

#include "model/names.h"

#include <glib.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "format/syscalls.h"

G_GNUC_PRINTF(1, 2) static const char *intern_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

const char *syscall_name(uint64_t number)
{
    const VgtSyscall *known = vgt_syscall(number);
    return known ? known->name : intern_printf("syscall_%" PRIu64, number);
}

const char *errno_name(int number)
{
    const char *name = number > 0 ? strerrorname_np(number) : NULL;
    return name ? name : intern_printf("errno_%d", number);
}

const char *signal_name(uint64_t number)
{
    if (number == 0 || number > KERNEL_SIGRTMAX)
        return intern_printf("signal_%" PRIu64, number);
    if (number > KERNEL_SIGRTMIN)
        return intern_printf("SIGRT_%" PRIu64, number - KERNEL_SIGRTMIN);
    if (number == KERNEL_SIGRTMIN)
        return "SIGRTMIN";
    if (number == SIGIO)
        return "SIGIO"; /* glibc prefers its other name, SIGPOLL */
    return intern_printf("SIG%s", sigabbrev_np((int)number));
}

const char *wait_reason_name(VgtWaitReason reason)
{
    static const char *const names[] = {
#define X(identifier, name) name,
        VGT_WAIT_REASONS(X)
#undef X
    };
    return names[reason];
}

const char *woken_name(VgtWoken woken)
{
    static const char *const names[VGT_WOKEN_COUNT] = {[VGT_WOKEN_BY_THREAD] = "thread",
                                                       [VGT_WOKEN_BY_TIME] = "time",
                                                       [VGT_WOKEN_BY_SIGNAL] = "signal",
                                                       [VGT_WOKEN_BY_OUTSIDE] = "outside",
                                                       [VGT_WOKEN_NEVER] = "never"};
    return names[woken];
}

const InputKind input_kinds[VGT_INPUT_KIND_COUNT] = {
#define X(identifier, name, meaning, option) {name, meaning, option},
    VGT_INPUT_KINDS(X)
#undef X
};
