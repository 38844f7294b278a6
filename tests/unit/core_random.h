/* Seeded random numbers (SplitMix64), so that a failure comes back in every run. */
#ifndef VGT_TESTS_CORE_RANDOM_H
#define VGT_TESTS_CORE_RANDOM_H

#include <stdint.h>

static uint64_t random_state = 1;

static inline uint64_t random_word(void)
{
    uint64_t word = random_state += UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static inline uint64_t random_below(uint64_t limit)
{
    return limit ? random_word() % limit : 0;
}

/* Every magnitude is as likely as any other. */
static inline uint64_t random_magnitude(void)
{
    uint64_t shift = random_below(64);
    return random_word() >> shift;
}

#endif
