/* The direct translator's blocks, and the memory for their code. */
#ifndef VGT_DIRECT_BLOCKS_H
#define VGT_DIRECT_BLOCKS_H

#include "core/runs.h"
#include "direct/plan.h"
#include "direct/routines.h"

/* What usually runs, and its stubs. While they are full, VEX takes all new blocks. */
extern Code hot_code, cold_code;

enum {
    PLACE_HOLDS_FLAGS = 1 << 15 /* if it faults, the program's flags are only in the processor */
};

typedef struct {
    const uint8_t *body;  /* NULL for a block that is left to VEX */
    const uint8_t *entry; /* fetches its first line before that; NULL until it is needed */
    Run *run;
    uint16_t places[]; /* where each instruction's code starts in `body` */
} Block;

typedef struct Edge Edge;

/* A mapping of a file's code. Its blocks jump straight to each other, and depend on each other's
 * bytes for the liveness of flags, so they are discarded all together. */
typedef struct Area {
    struct Area *next;
    CodeRange range;
    Table blocks; /* by address */
    size_t block_count;
    RunList *runs;
    Edge *resumptions;
} Area;

/* The last target of an indirect transfer for each hash. */
typedef struct {
    uint64_t address;
    const void *code;
} Target;

enum {
    UNKNOWN_TARGET = 1 << TARGET_BITS /* the entry that leads to direct_find */
};

extern Target direct_targets[UNKNOWN_TARGET + 1];

/* False if the kernel refuses to run code from their memory. */
bool blocks_init(void);

/* From now on, blocks with a form that has one of these are left to VEX. */
void blocks_refuse(unsigned traits);

static inline Block *blocks_known(const Area *area, uint64_t address)
{
    return table_find(&area->blocks, address);
}

/* A new block's code overwrites the last `spare_bytes` of `hot_code`. */
Block *blocks_translate(Area *area, uint64_t address, bool is_fetched, size_t spare_bytes);
const uint8_t *blocks_entry(Block *block);
/* Translates the block if need be. NULL if it is one for VEX. */
const uint8_t *blocks_entry_at(uint64_t address);
/* For direct_find. */
const void *blocks_find_target(uint64_t address);

/* Memory that lasts as long as the code does. It is not cleared. */
void *blocks_allocate(size_t bytes);

/* Code that jumps to `routine` with `argument`. */
const uint8_t *blocks_stub(uint64_t argument, const void *routine);

/* The block that `code` is part of, if that is in `hot_code`; else NULL. */
const Block *blocks_holding(const uint8_t *code);

bool blocks_lie_in(CodeRange range);

/* Discards the areas that overlap `range`, or all, and returns it widened to cover them. */
CodeRange blocks_discard(CodeRange range);

#endif
