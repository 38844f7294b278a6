/* The places where a routine calls out, and what its code says about each. */
#ifndef VGT_CODE_SITES_H
#define VGT_CODE_SITES_H

#include "code/once.h"
#include "format/site_records.h"

typedef struct {
    uint64_t address;
    bool is_syscall;
    Routine *callee;   /* NULL for a syscall, and where it cannot be told */
    Routine *callback; /* a comparator, handler or one-time routine that the callee is given */
    unsigned facts;    /* VGT_SITE_RETURNED and VGT_SITE_FAILING */
    Guard guard;
} Site;

/* Returns Sites. Only a run can show whether a member's guard let more than one object through, so
 * those are found only on request. */
GArray *find_sites(const Body *body, bool with_members);

#endif
