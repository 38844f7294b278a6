/* The two ends of an access: the instruction, and the memory. */
#ifndef VGT_DATA_ACCESS_H
#define VGT_DATA_ACCESS_H

#include "core/code.h"
#include "data/order.h"

typedef struct DataObject DataObject;

/* A stretch of memory that belongs to one object. */
typedef struct {
    uint64_t start, bytes;
    uint64_t origin; /* what offsets into the object count from */
    DataObject *object;
    uint64_t born; /* blocks and stacks are numbered from 1 as they appear; 0 for the rest */
} DataPlace;

static inline bool place_holds(const DataPlace *place, uint64_t address)
{
    return address - place->start < place->bytes;
}

/* An instruction's reads, or its writes, of one size. Most of it remembers what the last access
 * found, for the module that is named. */
typedef struct Accessor {
    uint8_t bytes;
    uint8_t kind;        /* a VgtAccessKind */
    bool uses_own_frame; /* of its function, when last seen by lines.c */
    uint32_t id;
    const struct Extent *extent; /* places.c */
    struct Tally *tally;         /* tallies.c */
    DataPlace background;        /* places.c */
    uint64_t background_version;

    Function *function; /* NULL if it stands for several instructions */
    uint64_t address;
    struct Accessor *next_at_address;
} Accessor;

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#endif
