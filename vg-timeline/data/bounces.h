/* How often a cache line could move between threads, from what each did to it and in no order.
 *
 * A thread must fetch the line at each access that follows another's write. The estimate is for the
 * schedule in which that happens most. */
#ifndef VGT_DATA_BOUNCES_H
#define VGT_DATA_BOUNCES_H

#include "data/access.h"

typedef struct Use {
    struct Use *next;
    Accessor *accessor;
    uint64_t mask; /* a bit for each byte of the line */
    uint64_t count;
    uint64_t key; /* belongs to lines.h */
} Use;

#define STILL_ALIVE UINT64_MAX

/* What one span of a thread has done to one place's part of a line. */
typedef struct Party {
    struct Party *next;
    Use *uses;
    const Span *span;
    DataObject *object;
    uint64_t origin;
    uint64_t born, died; /* the place's number, and the latest one when it ceased to exist */
    /* For lines.c, which can tell from these that an accessor is new without searching. */
    uint64_t accessor_bits;
    unsigned named_uses;
} Party;

enum {
    MAX_PARTIES = 256
};

typedef struct {
    uint64_t all, over_common_bytes;
    /* Those that contend with another. The first writes most. */
    const Party *parties[MAX_PARTIES];
    unsigned party_count;
} Bounces;

/* `line` is a list of at most MAX_PARTIES. */
void bounces_estimate(const Party *line, Bounces *bounces);

uint64_t party_accesses(const Party *party);

#endif
