/* The kernel and the program's memory, as the recorder reaches them. Also implements core/host.h's
 * memory functions. */
#ifndef VGT_TOOL_SYSTEM_H
#define VGT_TOOL_SYSTEM_H

#include <stdbool.h>

#include "format/codec.h"
#include "tool/valgrind.h"

enum {
    MAX_PATH_BYTES = 4096,
    HUGE_PAGE_BYTES = 2 << 20
};

/* Zeroed memory that is never freed and, while it lasts, has addresses below 2 GiB. Generated code
 * reaches those without loading the address first. */
void *system_alloc_near(size_t bytes);
/* Zeroed memory that is never freed, for a large table that stays nearly empty. */
void *system_alloc_sparse(size_t bytes);

/* Whether a thread of this process only lacks a CPU. Safe without Valgrind's lock. */
bool system_thread_is_runnable(int real_id);

/* Returns `fd`. */
int system_keep_across_exec(int fd);

/* Empty if the file is not a regular one or cannot be read. `status` may be NULL. */
VgtBytes system_map_file(const char *path, struct vg_stat *status);
void system_unmap_file(VgtBytes file);

/* Nanoseconds of real time. */
uint64_t system_now(void);

bool program_can_read(Addr address, SizeT bytes);
/* Each is false, and does nothing, if the program itself could not. */
bool program_read(Addr address, void *to, SizeT bytes);
bool program_write(Addr address, const void *from, SizeT bytes);
/* The string at `address`, as far as it can be read and without its NUL. */
VgtBytes program_string(Addr address, SizeT max_bytes);

static inline VgtBytes bytes_of_text(const char *text)
{
    return (VgtBytes){(const uint8_t *)text, VG_(strlen)(text)};
}

bool bytes_equal(VgtBytes a, VgtBytes b);
bool bytes_start_with(VgtBytes bytes, const char *prefix);
/* NULL unless `text` starts with `prefix`. */
const char *text_after_prefix(const char *text, const char *prefix);

/* In memory that the caller may free with VG_(free). */
char *text_printf(const char *format, ...) PRINTF_CHECK(1, 2);

#endif
