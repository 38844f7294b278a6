/* The places where a routine calls out, and what its code says about each. */
#ifndef VGT_CODE_SITES_H
#define VGT_CODE_SITES_H

#include "code/once.h"
#include "format/site_records.h"

typedef struct {
    uint64_t address;
    guint step;
    bool is_syscall;
    Routine *callee;   /* NULL for a syscall, and where it cannot be told */
    Routine *callback; /* a comparator, handler or one-time routine that the callee is given */
    unsigned facts;    /* VGT_SITE_FAILING or none */
    Guard guard;
} Site;

/* Returns Sites. Only a run can show whether a member's guard let more than one object through, so
 * those are found only on request. */
GArray *find_sites(const Body *body, bool with_members);

/* Whether VGT_SITE_RETURNED holds, which takes long to tell. */
bool site_returns_result(const Body *body, const Site *site);

#endif
