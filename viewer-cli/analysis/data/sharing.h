/* The cache lines that one thread writes and another uses. */
#ifndef VGT_ANALYSIS_DATA_SHARING_H
#define VGT_ANALYSIS_DATA_SHARING_H

#include "model/selection.h"
#include "output/document.h"

enum {
    SHARING_DEFAULT_MIN_BOUNCES = 100
};

typedef struct {
    const Selection *selection; /* only the process counts */
    const char *object;         /* NULL for all */
    uint64_t min_bounces;
    bool with_runtime; /* also what only the C library and other run-time systems touch */
    guint shown_rows;  /* 0 for all */
} SharingQuery;

Document *analyse_sharing(const Model *model, const SharingQuery *query, GError **error);

#endif
