/* One source file beside its costs, as the tables of `vgt annotate`. */
#ifndef VGT_ANALYSIS_SOURCE_LISTING_H
#define VGT_ANALYSIS_SOURCE_LISTING_H

#include "analysis/source/annotate.h"
#include "model/line_costs.h"

typedef struct {
    const SourceFile *file;
    GArray *lines;  /* its LineCosts, in order */
    GArray *wanted; /* the numbers of the lines to show with their context, as guint in order */
    uint64_t rank;
} Listing;

/* Adds the tables `files` and `lines` for programs, and one for each Listing for people. */
void add_listings(Document *document, const AnnotateQuery *query, const GArray *listings,
                  uint64_t total);

#endif
