/* Lines up two sequences so that one insertion is one gap, in time that is close to linear. */
#ifndef VGT_ANALYSIS_DIFF_ALIGN_H
#define VGT_ANALYSIS_DIFF_ALIGN_H

#include "analysis/diff/comparison.h"

/* Items are the same if their `loose` hashes are. Equal `strict` hashes, which must imply that, are
 * lined up first, and so settle which of several like items is the odd one. */
typedef struct {
    uint64_t strict, loose;
} Token;

/* A stretch of each sequence that has no counterpart. One of the two may be empty. */
typedef struct {
    size_t start[SIDE_COUNT], end[SIDE_COUNT];
} Gap;

/* Takes two arrays of Tokens, and returns the Gaps in order. */
GArray *align(GArray *const sequences[SIDE_COUNT]);

uint64_t hash_more(uint64_t hash, uint64_t value);
uint64_t hash_more_text(uint64_t hash, const char *text);

#endif
