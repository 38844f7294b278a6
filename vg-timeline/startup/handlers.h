/* Exit handlers: what atexit and its relatives were given, and where. */
#ifndef VGT_STARTUP_HANDLERS_H
#define VGT_STARTUP_HANDLERS_H

#include "tool/observers.h"

void handlers_note_object(const Object *object, const ElfFile *elf);
/* Call for each function, just before it first runs. */
void handlers_note_function(Function *function, Addr address);
void handlers_start_stream(void);
/* The running thread has begun the exit phase. */
void handlers_exit_begins(void);

Hook handlers_hook_at(Function *function, Addr address);
void handlers_watched_entry(Function *function, Addr target);

#endif
