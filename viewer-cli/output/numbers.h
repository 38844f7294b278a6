/* Numbers as people read them, whatever the locale. */
#ifndef VGT_OUTPUT_NUMBERS_H
#define VGT_OUTPUT_NUMBERS_H

#include <stdint.h>

/* Returned by value, so that `spell_count(n).text` can be an argument to printf. */
typedef struct {
    char text[32];
} NumberText;

/* 1,234,567 */
NumberText spell_count(uint64_t count);

/* +1,234, -5 or 0 */
NumberText spell_change(int64_t change);

/* +12.3%, -0.045% or 0%. A small change keeps two digits, since limits are small too. */
NumberText spell_growth(double ratio);

static inline uint64_t magnitude(int64_t change)
{
    return change < 0 ? -(uint64_t)change : (uint64_t)change;
}

/* 850 ns, 1.25 us, 12.5 ms or 3600 s */
NumberText spell_duration(uint64_t nanoseconds);

/* 12.3%. It says 0% and 100% only when they are exact. */
NumberText spell_ratio(double ratio);
NumberText spell_share(uint64_t part, uint64_t whole);

/* 0 if `whole` is. */
double ratio_of(uint64_t part, uint64_t whole);

#endif
