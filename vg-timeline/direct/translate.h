#ifndef VGT_DIRECT_TRANSLATE_H
#define VGT_DIRECT_TRANSLATE_H

#include "direct/blocks.h"

/* Writes the code of a new block, whose plan is `plan`, at the end of `hot_code`. If it is first
 * reached from the line of code that it starts in, it gets no entry yet. */
void translate(Area *area, Block *block, Function *function, const Plan *plan, bool is_fetched);

/* Writes what a block needs before its `body` when another line was fetched last. */
void translate_entry(const Block *block);

#endif
