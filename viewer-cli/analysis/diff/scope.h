/* The part of two runs that a comparison or a limit looks at. */
#ifndef VGT_ANALYSIS_DIFF_SCOPE_H
#define VGT_ANALYSIS_DIFF_SCOPE_H

#include "analysis/diff/comparison.h"
#include "model/path_walk.h"

/* As the user names it. */
typedef struct {
    Selection selection;     /* without `within_functions` */
    bool is_within_function; /* or else `within` is a region if a run has one of that name */
    unsigned excluded;       /* a bit for each Owner whose costs are left out */
} Focus;

typedef struct {
    const Comparison *comparison;
    Focus focus;
    Selection selections[SIDE_COUNT];
    VgtCosts totals[SIDE_COUNT];
} Scope;

/* Fails unless the focus matches something in both runs. `is_absent`, which may be NULL, then says
 * whether it matches in neither. */
Scope *scope_new(const Comparison *comparison, const Focus *focus, bool *is_absent, GError **error);
void scope_free(Scope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scope, scope_free)

int64_t scope_change(const Scope *scope, const Metric *metric);

/* `costs` are the step's own, without what the scope leaves out. All that runs inside the allocator
 * is the allocator's. */
typedef void ScopeVisitor(const PathStep *step, Owner owner, const VgtCosts *costs, void *data);

/* `leave` may be NULL. */
void scope_walk(const Scope *scope, Side side, ScopeVisitor *enter, PathVisitor *leave, void *data);

/* Who answers for a cost that arises in `owner`'s code. The allocator does not ask for memory, and
 * the system's libraries make syscalls and take locks only because the program calls them. */
Owner charged_owner(Owner owner, const Metric *metric);

/* " in phase main without allocator", or "". The caller frees both results. */
char *focus_describe(const Focus *focus);

/* "--phase=main --exclude=allocator ", or "". */
char *focus_options(const Focus *focus);

/* Takes names of owners, with commas, pluses or spaces between them. */
bool parse_excluded(const char *text, unsigned *excluded, GError **error);

#endif
