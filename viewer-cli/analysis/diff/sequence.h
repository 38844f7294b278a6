/* What one run did, in order: its syscalls, libraries or constructors. */
#ifndef VGT_ANALYSIS_DIFF_SEQUENCE_H
#define VGT_ANALYSIS_DIFF_SEQUENCE_H

#include "analysis/diff/align.h"
#include "analysis/diff/scope.h"

typedef struct {
    const char *name;
    const char *detail; /* a syscall's file; may be NULL */
    const Image *image;
    uint64_t path; /* an id, or 0 */
} Item;

typedef struct {
    GArray *items, *tokens; /* side by side */
    GStringChunk *text;
} Sequence;

Sequence *sequence_new(void);
void sequence_free(Sequence *sequence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequence, sequence_free)

/* Process by process and thread by thread, so that the threads' turns make no difference. */
void list_syscalls(const Scope *scope, Side side, Sequence *syscalls);

bool list_startup(const Scope *scope, Side side, Sequence *libraries, Sequence *constructors,
                  GError **error);

#endif
