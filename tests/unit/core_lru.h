/* The plainest LRU cache, as the model for the recorder's. It shares no code or layout with them:
 * one list of all cached lines, each with the time of its last use, searched from end to end. */
#ifndef VGT_TESTS_CORE_LRU_H
#define VGT_TESTS_CORE_LRU_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LRU_MAX_LINES = 1024
};

typedef struct {
    uint64_t number, last_use;
    bool remapped;
} LruLine;

typedef struct {
    uint64_t sets, ways, line_bytes, clock, count;
    bool hit_remapped; /* set by a hit on a remapped line, until the caller clears it */
    LruLine lines[LRU_MAX_LINES];
} Lru;

static inline Lru lru_new(uint64_t bytes, uint64_t ways, uint64_t line_bytes)
{
    return (Lru){.sets = bytes / ways / line_bytes, .ways = ways, .line_bytes = line_bytes};
}

static inline bool lru_line_misses(Lru *lru, uint64_t number)
{
    LruLine used = {number, ++lru->clock, false}, *oldest = 0;
    uint64_t in_set = 0;
    for (LruLine *line = lru->lines; line < lru->lines + lru->count; line++) {
        if (line->number == number) {
            lru->hit_remapped |= line->remapped;
            *line = used;
            return false;
        }
        if (line->number % lru->sets != number % lru->sets)
            continue;
        in_set++;
        if (!oldest || line->last_use < oldest->last_use)
            oldest = line;
    }
    if (oldest && in_set == lru->ways)
        *oldest = used;
    else
        lru->lines[lru->count++] = used;
    return true;
}

/* Uses every line that the access touches, and misses if any of them does. */
static inline bool lru_misses(Lru *lru, uint64_t address, uint64_t bytes)
{
    bool misses = false;
    for (uint64_t line = address / lru->line_bytes; line * lru->line_bytes < address + bytes;
         line++)
        misses |= lru_line_misses(lru, line);
    return misses;
}

#endif
