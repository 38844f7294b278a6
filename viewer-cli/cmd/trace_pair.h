/* Reads the two traces of a comparison, side by side. */
#ifndef VGT_CMD_TRACE_PAIR_H
#define VGT_CMD_TRACE_PAIR_H

#include "analysis/diff/comparison.h"

typedef struct {
    Model *models[SIDE_COUNT];
} TracePair;

/* The error names the file. */
bool trace_pair_load(TracePair *pair, const char *old, const char *new, GError **error);

void trace_pair_clear(TracePair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TracePair, trace_pair_clear)

#endif
