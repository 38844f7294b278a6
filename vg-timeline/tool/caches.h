/* The simulated caches and first touches of pages, for what generated code cannot decide itself. */
#ifndef VGT_TOOL_CACHES_H
#define VGT_TOOL_CACHES_H

#include "core/code_cache.h"
#include "core/runs.h"

/* The running thread's. */
extern Cache caches_d1;

/* Set by a data access that misses: to 1, or to 2 if LL missed too. Its reader clears it. */
extern unsigned caches_levels_missed;

void caches_init(void);

CodeLine *caches_code_line(uint64_t address);

/* Both preserve the vector registers. */
void caches_access(Instruction *instruction, uint64_t address, unsigned bytes);
void caches_fetch_absent(Instruction *instruction, CodeLine *line);

/* LL misses, pages and all misses by instruction lag behind until this is called. That happens
 * whenever generated code stops; a hook that reads them must do it first. */
void caches_settle(void);

/* A thread's own I1 and D1. */
typedef struct ThreadCaches ThreadCaches;

ThreadCaches *caches_new_thread(void);
void caches_free_thread(ThreadCaches *thread);
void caches_select(ThreadCaches *thread);

/* The pages of this range are new: their next touch is a first one. */
void caches_forget_pages(uint64_t address, uint64_t bytes);
void caches_move_pages(uint64_t from, uint64_t to, uint64_t bytes);

/* For a new process, whose only thread is `thread`. */
void caches_make_cold(ThreadCaches *thread);

#endif
