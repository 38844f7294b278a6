/* Whole numbers as a trace spells them: unsigned LEB128, and zigzag for those with a sign. */
#ifndef VGT_FORMAT_NUMBERS_H
#define VGT_FORMAT_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

enum {
    VGT_MAX_NUMBER_BYTES = 10
};

/* Returns the end of what it wrote. */
static inline uint8_t *vgt_put_number(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

/* Returns the end of what it read, or NULL if no number of up to 64 bits ends before `end`. */
static inline const uint8_t *vgt_get_number(const uint8_t *in, const uint8_t *end, uint64_t *value)
{
    if (in < end && *in < 0x80) {
        *value = *in;
        return in + 1;
    }
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64 && in < end; shift += 7) {
        uint8_t byte = *in++;
        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = sum;
            return shift == 63 && byte > 1 ? NULL : in;
        }
    }
    *value = 0;
    return NULL;
}

static inline uint64_t vgt_zigzag(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t vgt_unzigzag(uint64_t value)
{
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

#endif
