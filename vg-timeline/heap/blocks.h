/* The live heap blocks, and what their births and deaths add to the ledger. */
#ifndef VGT_HEAP_BLOCKS_H
#define VGT_HEAP_BLOCKS_H

#include "heap/ledger.h"

typedef struct Block {
    struct Block *next;
    uint64_t address, bytes;
    uint64_t birth; /* of the first block in its chain of resizes */
    uint32_t account, resizes;
} Block;

/* Each of these three is part of a ledger event, and leaves the table alone. */
Block *block_create(Account *account, uint64_t address, uint64_t bytes);
void block_resize(Block *block, Account *account, uint64_t address, uint64_t bytes);
void block_destroy(Block *block);

/* The table of blocks by address. No two may have the same. */
void blocks_add(Block *block);
/* Takes the block out. NULL if none starts there. */
Block *blocks_take(uint64_t address);
/* In no particular order, but the same in every run. */
void blocks_visit(void (*visit)(Block *block));

#endif
