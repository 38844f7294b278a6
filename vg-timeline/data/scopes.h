/* Rust's thread::scope never joins its threads. It counts them, and returns once it has read a
 * count of 0, which puts them in order just the same. */
#ifndef VGT_DATA_SCOPES_H
#define VGT_DATA_SCOPES_H

#include "data/access.h"

/* Whether the function adds a thread to the count of the scope that is its argument. */
bool scopes_counts_thread(const Function *function);

/* `creator` has created `strand` in the scope at this address. */
void scopes_add(uint64_t address, Strand *creator, Strand *strand);

/* Call after an access of a thread with `open_scopes`. If that read has ended a scope, each of its
 * threads is passed to `join`. */
void scopes_note_access(Strand *strand, const Accessor *accessor, uint64_t address,
                        void (*join)(Strand *ended));

void scopes_drop(void);

#endif
