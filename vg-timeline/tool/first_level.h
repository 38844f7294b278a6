/* I1 and D1, of which each thread has its own. Generated code sees the running thread's. */
#ifndef VGT_TOOL_FIRST_LEVEL_H
#define VGT_TOOL_FIRST_LEVEL_H

#include "core/code_cache.h"
#include "core/data_cache.h"

extern CodeCache caches_i1;
extern DataCache caches_d1;

void first_level_init(void);

CodeLine *first_level_code_line(uint64_t address);

typedef struct ThreadCaches ThreadCaches;

ThreadCaches *first_level_new_thread(void);
void first_level_free_thread(ThreadCaches *thread);
void first_level_select(ThreadCaches *thread);
/* Selects `thread`, with nothing in its caches. */
void first_level_make_cold(ThreadCaches *thread);

/* Makes each thread's next use of a line in this range call out. */
void first_level_mark_remapped(uint64_t address, uint64_t bytes);

#endif
