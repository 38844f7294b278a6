#include "tool/summary.h"

#include "core/paths.h"
#include "tool/system.h"

/* The path as it can be typed from the folder in which the run began. */
static const char *as_shell_word(const char *path)
{
    const char *folder = VG_(get_startup_wd)();
    SizeT length = folder ? VG_(strlen)(folder) : 0;
    if (length && !VG_(strncmp)(path, folder, length) && path[length] == '/' &&
        path[length + 1] != '-')
        path += length + 1;
    if (!path[VG_(strspn)(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789/._-+")])
        return path;
    char *word = host_alloc(4 * VG_(strlen)(path) + sizeof "''"), *end = word;
    *end++ = '\'';
    for (; *path; path++)
        end += *path == '\'' ? VG_(sprintf)(end, "'\\''") : VG_(sprintf)(end, "%c", *path);
    *end = '\'';
    return word;
}

void summary_print(const char *trace_path, bool has_other_images)
{
    const uint64_t *totals = spending.totals.of;
    if (has_other_images)
        VG_(umsg)("For the first process's last program only; the trace has the others too.\n");
    VG_(umsg)("Instructions: %'llu\n", (ULong)totals[VGT_INSTRUCTIONS]);
    VG_(umsg)
    ("Misses:       %'llu I1, %'llu D1, %'llu LL\n", (ULong)totals[VGT_I1_MISSES],
     (ULong)totals[VGT_D1_MISSES], (ULong)totals[VGT_LL_MISSES]);
    VG_(umsg)("Pages:        %'llu\n", (ULong)totals[VGT_PAGES]);
    VG_(umsg)("Syscalls:     %'llu\n", (ULong)totals[VGT_SYSCALLS]);
    VG_(umsg)("Next:         vgt report %s\n", as_shell_word(trace_path));
}
