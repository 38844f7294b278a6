/* What the machine code says about calls that ran. records.h explains the notation. Sealing adds
 * these, outside the digest, for the calls that lead to an allocation, a lock or a syscall. */
#ifndef VGT_FORMAT_SITE_RECORDS_H
#define VGT_FORMAT_SITE_RECORDS_H

#define VGT_SITE_RECORD_KINDS(X) X(SITE, site, SITES)

typedef enum {
    VGT_SITE_RETURNED = 1, /* the caller returns the result, and keeps no copy of it */
    VGT_SITE_ONCE = 2,     /* it stands behind a guard that let each thread through at most once */
    VGT_SITE_FAILING = 4   /* every way on ends in a throw or an abort, or a throw led here */
} VgtSiteFact;

/* `facts` is a set of VgtSiteFacts about the CALL with this id. */
#define VGT_FIELDS_SITE(F) F(DELTA, call) F(NUMBER, facts)

#endif
