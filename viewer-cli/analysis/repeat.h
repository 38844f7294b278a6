/* Whether several runs are the same. It keeps only the first, and the first that differs. */
#ifndef VGT_ANALYSIS_REPEAT_H
#define VGT_ANALYSIS_REPEAT_H

#include "analysis/common.h"

typedef struct Repetition Repetition;

Repetition *repetition_new(void);
void repetition_free(Repetition *repetition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repetition, repetition_free)

/* Takes over `file`. Fails if it is unreadable or cut short. */
bool repetition_add(Repetition *repetition, TraceFile *file, GError **error);

bool repetition_differs(const Repetition *repetition);

/* Needs at least one run. Sets `option` to one that may make the runs agree, or to NULL. */
Document *analyse_repetition(const Repetition *repetition, const char **option);

#endif
