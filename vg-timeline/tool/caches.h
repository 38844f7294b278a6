/* The simulated caches and first touches of pages, for what generated code cannot decide itself. */
#ifndef VGT_TOOL_CACHES_H
#define VGT_TOOL_CACHES_H

#include "core/runs.h"
#include "tool/first_level.h"

/* What the first-level caches stamp their lines with. Every use of a line advances it. */
extern uint64_t caches_time;

/* Set by a data access that misses: to 1, or to 2 if LL missed too. Its reader clears it. */
extern unsigned caches_levels_missed;

void caches_init(void);

/* An instruction and the size of its access, in one word because few registers are free. */
enum {
    ACCESS_SIZE_SHIFT = 56
};

static inline uint64_t caches_accessor(const Instruction *instruction, unsigned bytes)
{
    return (uintptr_t)instruction | (uint64_t)bytes << ACCESS_SIZE_SHIFT;
}

/* These preserve the vector registers. */
void caches_access(uint64_t address, uint64_t accessor);
/* For the last of some pushes or pops. In place of a size, the accessor says how many before it
 * have been left out: a positive number for pops, a negative one for pushes. */
void caches_access_series(uint64_t address, uint64_t accessor);
void caches_fetch_absent(CodeLine *line, Instruction *instruction);

/* LL misses, pages and all misses by instruction lag behind until this is called. That happens
 * whenever generated code stops; a hook that reads them must do it first. */
void caches_settle(void);

/* The pages of this range are new: their next touch is a first one. */
void caches_forget_pages(uint64_t address, uint64_t bytes);
void caches_move_pages(uint64_t from, uint64_t to, uint64_t bytes);

/* For a new process, whose only thread is `thread`. */
void caches_make_cold(ThreadCaches *thread);

#endif
