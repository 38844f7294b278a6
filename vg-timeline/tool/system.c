#include "tool/system.h"

#include <linux/mman.h>

#include "core/host.h"
#include "core/pages.h"
#include "tool/amd64.h"

enum {
    /* Smaller blocks come from slabs, by size; Valgrind's allocator spends 32 bytes on each. */
    SMALL_BYTES = 512,
    SMALL_STEP = 8,
    FIRST_SLAB_BYTES = 1 << 20,
    LAST_SLAB_BYTES = 32 << 20,
    HUGE_PAGES_FROM_BYTES = 4 << 20,
    /* Larger ones are mappings of their own, which need no clearing. */
    LARGE_BYTES = 64 << 10,
    NEAR_BYTES = 64 << 20,
    CACHE_LINE_BYTES = 64
};

typedef struct FreeBlock {
    struct FreeBlock *next;
} FreeBlock;

static FreeBlock *free_blocks[SMALL_BYTES / SMALL_STEP + 1];

/* The tool is linked at a fixed low address. */
static _Alignas(CACHE_LINE_BYTES) char arena[NEAR_BYTES];
static size_t arena_used;

_Noreturn void host_give_up(const char *reason)
{
    VG_(fmsg)("vgtimeline cannot go on: %s\n", reason);
    VG_(exit)(1);
}

/* Translated code and the tree of paths are large and read at random, and each miss in the TLB is
 * dear, most of all in a virtual machine. This holds for the core's large mappings as for ours. */
SysRes WRAP(vgPlain_am_mmap_anon_float_valgrind)(SizeT bytes)
{
    SysRes result = REAL(vgPlain_am_mmap_anon_float_valgrind)(bytes);
    if (!sr_isError(result) && bytes >= HUGE_PAGES_FROM_BYTES)
        KERNEL(madvise, sr_Res(result), bytes, MADV_HUGEPAGE);
    return result;
}

/* NULL once it is used up. */
static void *take_from_arena(size_t bytes)
{
    size_t start = VG_ROUNDUP(arena_used, bytes < CACHE_LINE_BYTES ? SMALL_STEP : CACHE_LINE_BYTES);
    if (start + bytes > NEAR_BYTES)
        return NULL;
    arena_used = start + bytes;
    return arena + start;
}

/* A shell that lowers `ulimit -v` leaves no room for new mappings, but the arena is already there.
 */
static void *mapped_or_spare(SysRes result, size_t bytes)
{
    void *memory = sr_isError(result) ? take_from_arena(bytes) : (void *)sr_Res(result);
    if (!memory)
        host_give_up("out of memory");
    return memory;
}

static void *map_memory(size_t bytes)
{
    return mapped_or_spare(WRAP(vgPlain_am_mmap_anon_float_valgrind)(VG_PGROUNDUP(bytes)), bytes);
}

void *system_alloc_sparse(size_t bytes)
{
    return mapped_or_spare(REAL(vgPlain_am_mmap_anon_float_valgrind)(VG_PGROUNDUP(bytes)), bytes);
}

void *host_alloc_for_good(size_t bytes)
{
    static char *slab;
    static size_t slab_left, slab_bytes = FIRST_SLAB_BYTES;
    bytes = VG_ROUNDUP(bytes, SMALL_STEP);
    if (slab_left < bytes) {
        slab_left = VG_MAX(bytes, slab_bytes);
        slab = map_memory(slab_left);
        slab_bytes = VG_MIN(2 * slab_bytes, LAST_SLAB_BYTES);
    }
    slab += bytes;
    slab_left -= bytes;
    return slab - bytes;
}

static void *alloc_small(size_t steps)
{
    FreeBlock *block = free_blocks[steps];
    if (!block)
        return host_alloc_for_good(steps * SMALL_STEP);
    free_blocks[steps] = block->next;
    __builtin_prefetch(block->next, 1);
    return VG_(memset)(block, 0, steps * SMALL_STEP);
}

static size_t steps_for(size_t bytes)
{
    return bytes ? (bytes + SMALL_STEP - 1) / SMALL_STEP : 1;
}

void *host_alloc(size_t bytes)
{
    if (bytes <= SMALL_BYTES)
        return alloc_small(steps_for(bytes));
    return bytes < LARGE_BYTES ? VG_(calloc)("vgtimeline", 1, bytes) : map_memory(bytes);
}

void host_free(void *block, size_t bytes)
{
    if (!block)
        return;
    if (bytes <= SMALL_BYTES) {
        ((FreeBlock *)block)->next = free_blocks[steps_for(bytes)];
        free_blocks[steps_for(bytes)] = block;
    } else if (bytes < LARGE_BYTES) {
        VG_(free)(block);
    } else if ((Addr)block - (Addr)arena >= NEAR_BYTES) {
        VG_(am_munmap_valgrind)((Addr)block, VG_PGROUNDUP(bytes));
    }
}

void host_sort(void *elements, size_t count, size_t element_bytes,
               int (*compare)(const void *, const void *))
{
    VG_(ssort)(elements, count, element_bytes, compare);
}

void *system_alloc_near(size_t bytes)
{
    void *memory = take_from_arena(bytes);
    return memory ? memory : host_alloc(bytes);
}

VgtBytes system_map_file(const char *path, struct vg_stat *status)
{
    struct vg_stat own_status;
    if (!status)
        status = &own_status;
    /* Opening a device or a FIFO can have effects of its own. */
    if (sr_isError(VG_(stat)(path, status)) || !VKI_S_ISREG(status->mode) || status->size <= 0)
        return (VgtBytes){0};
    Int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (fd < 0)
        return (VgtBytes){0};
    SysRes result = VG_(am_mmap_file_float_valgrind)((SizeT)status->size, VKI_PROT_READ, fd, 0);
    VG_(close)(fd);
    if (sr_isError(result))
        return (VgtBytes){0};
    return (VgtBytes){(const uint8_t *)sr_Res(result), (size_t)status->size};
}

void system_unmap_file(VgtBytes file)
{
    if (file.size)
        VG_(am_munmap_valgrind)((Addr)file.data, VG_PGROUNDUP(file.size));
}

bool system_thread_is_runnable(int real_id)
{
    char text[64] = {0};
    VG_(snprintf)(text, sizeof text, "/proc/self/task/%d/stat", real_id);
    long fd = KERNEL(open, text, VKI_O_RDONLY);
    if (fd < 0)
        return false;
    long bytes = KERNEL(read, fd, text, sizeof text - 1);
    KERNEL(close, fd);
    /* It starts "ID (NAME) STATE". */
    const char *name_end = bytes > 0 ? VG_(strrchr)(text, ')') : NULL;
    return name_end && !VG_(strncmp)(name_end, ") R", 3);
}

int system_keep_across_exec(int fd)
{
    KERNEL(fcntl, fd, VKI_F_SETFD, 0);
    return fd;
}

uint64_t system_now(void)
{
    struct vki_timespec now = {0};
    KERNEL(clock_gettime, VKI_CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

bool program_can_read(Addr address, SizeT bytes)
{
    return address + bytes >= address && VG_(am_is_valid_for_client)(address, bytes, VKI_PROT_READ);
}

bool program_read(Addr address, void *to, SizeT bytes)
{
    bool readable = program_can_read(address, bytes);
    if (readable)
        VG_(memcpy)(to, (const void *)address, bytes);
    return readable;
}

bool program_write(Addr address, const void *from, SizeT bytes)
{
    bool writable = address && address + bytes >= address &&
                    VG_(am_is_valid_for_client)(address, bytes, VKI_PROT_WRITE);
    if (writable)
        VG_(memcpy)((void *)address, from, bytes);
    return writable;
}

VgtBytes program_string(Addr address, SizeT max_bytes)
{
    const uint8_t *text = (const uint8_t *)address;
    size_t size = 0;
    for (; size < max_bytes; size++) {
        bool new_page = !size || (address + size) % PAGE_BYTES == 0;
        if ((new_page && !program_can_read(address + size, 1)) || !text[size])
            break;
    }
    return (VgtBytes){text, size};
}

bool bytes_equal(VgtBytes a, VgtBytes b)
{
    return a.size == b.size && !VG_(memcmp)(a.data, b.data, a.size);
}

bool bytes_start_with(VgtBytes bytes, const char *prefix)
{
    SizeT length = VG_(strlen)(prefix);
    return bytes.size >= length && !VG_(memcmp)(bytes.data, prefix, length);
}

const char *text_after_prefix(const char *text, const char *prefix)
{
    SizeT length = VG_(strlen)(prefix);
    return VG_(strncmp)(text, prefix, length) ? NULL : text + length;
}

static void append_character(HChar character, void *text)
{
    VG_(addToXA)(text, &character);
}

char *text_printf(const char *format, ...)
{
    XArray *text = VG_(newXA)(VG_(malloc), "vgtimeline", VG_(free), sizeof(HChar));
    va_list arguments;
    va_start(arguments, format);
    VG_(vcbprintf)(append_character, text, format, arguments);
    va_end(arguments);
    append_character(0, text);
    char *result = VG_(strdup)("vgtimeline", VG_(indexXA)(text, 0));
    VG_(deleteXA)(text);
    return result;
}
