/* What the core needs from its surroundings: Valgrind in the recorder, libc in the unit tests. */
#ifndef VGT_CORE_HOST_H
#define VGT_CORE_HOST_H

#include <stddef.h>
#include <stdint.h>

/* Word for word as Valgrind has them, so that either header may come first. */
#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
/* Keeps a rare case out of its hot caller. */
#define OUT_OF_LINE __attribute__((noinline))
/* For a function that shrinks to little once its constant arguments are known. */
#define FOLDED static inline __attribute__((always_inline))

/* Zeroed memory; never fails. Large blocks cost nothing until they are touched. */
void *host_alloc(size_t bytes);
/* The same, for blocks that are never freed. They lie close together. */
void *host_alloc_for_good(size_t bytes);
/* `bytes` is the size that was asked for. Freeing NULL is allowed. */
void host_free(void *block, size_t bytes);

void host_sort(void *elements, size_t count, size_t element_bytes,
               int (*compare)(const void *, const void *));

/* Appends one whole chunk to the trace. */
void host_write_chunk(const void *chunk, size_t bytes);

/* Ends the run with a message. For limits that no real program reaches. */
_Noreturn void host_give_up(const char *reason);

#endif
