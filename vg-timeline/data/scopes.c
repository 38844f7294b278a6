#include "data/scopes.h"

#include "format/entry_points.h"
#include "tool/system.h"

enum {
    /* The count, a pointer that is never null, and a flag of one byte, in any order. */
    SCOPE_BYTES = 24
};

typedef struct Scope {
    struct Scope *next;
    uint64_t address;
    Strand *owner, *members;
} Scope;

static Scope *scopes;

bool scopes_counts_thread(const Function *function)
{
    return vgt_bytes_hold(function->name, "9ScopeData29increment_num_running_threads");
}

/* Only the owner can create a scope's first thread. */
void scopes_add(uint64_t address, Strand *creator, Strand *strand)
{
    Scope *scope = scopes;
    while (scope && scope->address != address)
        scope = scope->next;
    if (!scope) {
        scope = host_alloc(sizeof *scope);
        *scope = (Scope){scopes, address, creator, NULL};
        scopes = scope;
        creator->open_scopes++;
    }
    strand->next_in_scope = scope->members;
    scope->members = strand;
}

static void drop_scope(Scope **link)
{
    Scope *scope = *link;
    *link = scope->next;
    scope->owner->open_scopes--;
    host_free(scope, sizeof *scope);
}

void scopes_note_access(Strand *strand, const Accessor *accessor, uint64_t address,
                        void (*join)(Strand *ended))
{
    uint64_t count;
    if (accessor->kind != VGT_ACCESS_READ || accessor->bytes != sizeof count)
        return;
    Scope **link = &scopes;
    while (*link && ((*link)->owner != strand || address - (*link)->address >= SCOPE_BYTES))
        link = &(*link)->next;
    if (!*link || !program_read(address, &count, sizeof count) || count)
        return;
    for (Strand *member = (*link)->members; member; member = member->next_in_scope)
        join(member);
    drop_scope(link);
}

void scopes_drop(void)
{
    while (scopes)
        drop_scope(&scopes);
}
