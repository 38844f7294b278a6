/* Sums the equal rows of an array. */
#ifndef VGT_MODEL_MERGE_H
#define VGT_MODEL_MERGE_H

#include <glib.h>

/* Sorts the rows, and leaves the first of each kind, with the others added to it. */
void sort_and_merge(GArray *rows, GCompareFunc compare, void (*add)(void *sum, const void *more));

#endif
