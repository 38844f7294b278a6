#include "format/runtime_libraries.h"

/* How their names start. Before 2.34, glibc's files had its version in theirs. */
static const char *const runtimes[] = {
    "ld-linux",     "ld-musl",       "ld-2.",          "libc.so",     "libc-2.",
    "libm.so",      "libm-2.",       "libdl.so",       "libdl-2.",    "librt.so",
    "librt-2.",     "libpthread.so", "libpthread-2.",  "libgcc_s.so", "libunwind.so",
    "libstdc++.so", "libc++.so",     "libc++abi.so",   "libstd-",     "libgomp.so",
    "libomp.so",    "libiomp5.so",   "libjemalloc.so", "libtcmalloc", "libmimalloc"};

bool vgt_is_runtime_library(VgtBytes file)
{
    size_t name = file.size;
    while (name && file.data[name - 1] != '/')
        name--;
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++) {
        const char *start = runtimes[i];
        for (size_t at = name; at < file.size && *start && file.data[at] == (uint8_t)*start; at++)
            start++;
        if (!*start)
            return true;
    }
    return false;
}
