/* Counts the fast paths of Rust's Mutex and RwLock, which are inlined and so have no entry point.
 *
 * A fast path is one `lock cmpxchg` on a 32-bit word, followed by a call of the slow path if that
 * fails. So an exchange takes a lock if it succeeds, changes the word as that kind of lock does,
 * and is made by a function that refers to that kind's slow path. This needs no debug information.
 */
#ifndef VGT_HEAP_RUST_LOCKS_H
#define VGT_HEAP_RUST_LOCKS_H

#include "core/code.h"
#include "tool/valgrind.h"

/* Call after adding the exchange, of the instruction at `address`, to `block`. */
void rust_locks_watch(IRSB *block, Function *function, Addr address, const IRCAS *exchange);

/* Whether that would add anything for an exchange of 32 bits. */
bool rust_locks_watches(const Function *function, Addr address);

#endif
