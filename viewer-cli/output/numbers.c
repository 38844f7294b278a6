#include "output/numbers.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_GROWTH_DECIMALS = 12
};

NumberText spell_count(uint64_t count)
{
    NumberText number;
    char *end = number.text + sizeof number.text, *at = end;
    *--at = '\0';
    for (int digits = 0; digits == 0 || count; digits++, count /= 10) {
        if (digits && digits % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + count % 10);
    }
    memmove(number.text, at, end - at);
    return number;
}

NumberText spell_change(int64_t change)
{
    NumberText number = spell_count(magnitude(change));
    if (change) {
        memmove(number.text + 1, number.text, sizeof number.text - 1);
        number.text[0] = change < 0 ? '-' : '+';
    }
    return number;
}

NumberText spell_growth(double ratio)
{
    if (ratio == 0)
        return (NumberText){"0%"};
    double percent = 100 * ratio, size = percent < 0 ? -percent : percent;
    int decimals = size >= 1000 ? 0 : 1;
    for (; size < 1 && decimals < MAX_GROWTH_DECIMALS; decimals++)
        size *= 10;
    NumberText number;
    snprintf(number.text, sizeof number.text, "%+.*f%%", decimals, percent);
    return number;
}

NumberText spell_duration(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double amount = (double)nanoseconds;
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
        amount /= 1000;
    int decimals = unit == 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    NumberText number;
    snprintf(number.text, sizeof number.text, "%.*f %s", decimals, amount, units[unit]);
    return number;
}

NumberText spell_ratio(double ratio)
{
    double percent = 100 * ratio;
    if (ratio == 0)
        return (NumberText){"0%"};
    if (ratio == 1)
        return (NumberText){"100%"};
    if (percent < 0.05)
        return (NumberText){"<0.1%"};
    NumberText number;
    snprintf(number.text, sizeof number.text, "%.1f%%",
             ratio < 1 && percent > 99.9 ? 99.9 : percent);
    return number;
}

double ratio_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

NumberText spell_share(uint64_t part, uint64_t whole)
{
    return spell_ratio(ratio_of(part, whole));
}
