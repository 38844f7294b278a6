/* Finds out how far up the stack an account's blocks travel as results of calls, which tells a
 * function that makes something for its caller from one that allocates for itself. */
#ifndef VGT_HEAP_RECEIVERS_H
#define VGT_HEAP_RECEIVERS_H

#include "heap/blocks.h"

/* Just after an entry point has returned `block`. Sets the account's `receiver` in due course. */
void receivers_follow(Account *account, const Block *block);

#endif
