/* Direct transfers within an area. One to a block that has not been translated first leads to a
 * stub, which has it translated and linked. Where it can, the new block takes the place of the jump
 * to it, so code lies in the order in which it first ran. */
#ifndef VGT_DIRECT_EDGES_H
#define VGT_DIRECT_EDGES_H

#include "direct/blocks.h"

struct Edge {
    Area *area;
    uint64_t target;
    uint8_t *end; /* of the jump or call */
    union {
        Edge *otherwise;       /* for a branch: the jump that follows it, or NULL */
        Edge *next_resumption; /* in its area */
    };
    bool is_jump, is_branch, is_fetched;
};

/* Writes a transfer. `is_fetched` says that the target lies in the line that was fetched last.
 * Returns NULL if it could be linked at once. */
Edge *edges_add(Area *area, Opcode transfer, uint64_t target, bool is_fetched);
/* The jump after a call, which shadow stacks point to even after its area is gone. */
void edges_add_resumption(Area *area, uint64_t target);
void edges_drop(const Area *area);

/* For direct_link. Returns the code to go on with, and sets `direct_target`. */
const void *edges_follow(Edge *edge);

#endif
