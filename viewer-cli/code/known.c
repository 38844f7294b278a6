#include "code/known.h"

#include <glib.h>
#include <string.h>

#include "format/entry_points.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A name that starts with * may stand anywhere in a mangled symbol. */
static const struct {
    Known known;
    const char *const *names;
} groups[] = {
    {KNOWN_LOCKS, NAMES("__lll_lock_wait_private")},
    /* These are safe in a signal handler: glibc locks only to signal another thread. */
    {KNOWN_MAKES_SYSCALL, NAMES("raise", "pthread_kill")},
    {KNOWN_COSTS_NOTHING, NAMES("clock_gettime", "clock_getres", "gettimeofday", "time", "getcpu",
                                "sched_getcpu", "__tls_get_addr", "pthread_mutex_unlock",
                                "pthread_rwlock_unlock", "mtx_unlock", "__lll_lock_wake_private")},
    {KNOWN_RETURNS_ARGUMENT,
     NAMES("memcpy", "memmove", "memset", "strcpy", "strncpy", "strcat", "strncat", "wmemcpy",
           "wcscpy", "__memcpy_chk", "__memmove_chk", "__memset_chk", "__strcpy_chk")},
    {KNOWN_RUNS_ONCE,
     NAMES("_dl_runtime_resolve_fxsave", "_dl_runtime_resolve_xsave", "_dl_runtime_resolve_xsavec",
           "__tls_get_addr_slow", "tls_get_addr_tail", "__pthread_once_slow", "__cxa_guard_release",
           "__cxa_guard_abort", "__cxa_thread_atexit", "__cxa_thread_atexit_impl",
           "g_once_init_enter", "g_once_impl", "*4Once4call", "*4Once10call_inner",
           "*OnceLock$LT$T$GT$10initialize", "*OnceCell$LT$T$GT$10initialize",
           "*4lazy20Storage$LT$T$C$D$GT$10initialize", "*16get_or_init_slow")},
    {KNOWN_RUNS_ARGUMENT_ONCE, NAMES("pthread_once", "call_once")},
    {KNOWN_GUARDS_STATIC, NAMES("__cxa_guard_acquire")},
    {KNOWN_FILLS_CACHE, NAMES("_IO_doallocbuf", "*OnceCell$LT$T$GT$8try_init")},
    {KNOWN_FAILS,
     NAMES("abort", "__assert_fail", "__assert_perror_fail", "__stack_chk_fail", "__chk_fail",
           "__fortify_fail", "__libc_fatal", "__libc_message", "__cxa_throw", "__cxa_rethrow",
           "__cxa_throw_bad_array_new_length", "__cxa_bad_cast", "__cxa_bad_typeid",
           "__cxa_pure_virtual", "__cxa_call_unexpected", "_Unwind_Resume", "_ZSt9terminatev",
           "*__throw_", "*__glibcxx_assert_fail", "*17rethrow_exception", "*_ZN4core9panicking",
           "*4core9panicking9panic_fmt", "*9panicking11begin_panic",
           "*5alloc18handle_alloc_error")},
    {KNOWN_LEAVES, NAMES("exit", "_exit", "_Exit", "quick_exit", "pthread_exit", "thrd_exit", "err",
                         "errx", "verr", "verrx", "longjmp", "_longjmp", "siglongjmp",
                         "__longjmp_chk", "__libc_start_main")},
    {KNOWN_SORTS, NAMES("qsort", "qsort_r")},
    {KNOWN_SEARCHES, NAMES("bsearch", "lfind", "lsearch")},
    {KNOWN_SEARCHES_TREE, NAMES("tsearch", "tfind", "tdelete")},
    {KNOWN_SETS_HANDLER, NAMES("signal", "__sysv_signal", "sigset")},
    {KNOWN_SETS_ACTION, NAMES("sigaction")},
};

Known known_function(const char *symbol)
{
    if (!symbol)
        return KNOWN_NOT;
    const VgtEntryPoint *entry =
        vgt_entry_point((VgtBytes){(const uint8_t *)symbol, strlen(symbol)});
    if (entry)
        return vgt_takes_lock(entry)        ? KNOWN_LOCKS
               : entry->action == VGT_FREES ? KNOWN_FREES
                                            : KNOWN_ALLOCATES;
    gboolean is_mangled = g_str_has_prefix(symbol, "_Z") || g_str_has_prefix(symbol, "_R");
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        for (const char *const *name = groups[i].names; *name; name++)
            if (**name == '*' ? is_mangled && strstr(symbol, *name + 1)
                              : **name == *symbol && strcmp(symbol, *name) == 0)
                return groups[i].known;
    return KNOWN_NOT;
}
