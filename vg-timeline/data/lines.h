/* Who has used which bytes of each cache line. A line's spell of use is settled, which passes it to
 * findings.h and forgets it, when nothing more can be added or when it takes too much room. */
#ifndef VGT_DATA_LINES_H
#define VGT_DATA_LINES_H

#include "data/bounces.h"

void lines_add_use(Accessor *accessor, const DataPlace *place, uint64_t address, const Span *span);

/* The bits of the bytes from `address` on, as far as they are in its line. */
static inline uint64_t line_mask(uint64_t address, unsigned bytes)
{
    return UINT64_MAX >> (VGT_SHARED_LINE_BYTES - bytes) << address % VGT_SHARED_LINE_BYTES;
}

static inline void lines_use(Accessor *accessor, const DataPlace *place, uint64_t address,
                             const Span *span)
{
    uint64_t line = address / VGT_SHARED_LINE_BYTES;
    if (accessor->last.line == line && accessor->last.span == span &&
        accessor->last.born == place->born && accessor->last.object == place->object &&
        accessor->last.use->accessor == accessor &&
        (address + accessor->bytes - 1) / VGT_SHARED_LINE_BYTES == line) {
        accessor->last.use->mask |= line_mask(address, accessor->bytes);
        accessor->last.use->count++;
    } else {
        lines_add_use(accessor, place, address, span);
    }
}

/* A block or stack is about to go. */
void lines_end_place(const DataPlace *place);

void lines_settle_range(uint64_t address, uint64_t bytes);
void lines_settle_all(void);

#endif
