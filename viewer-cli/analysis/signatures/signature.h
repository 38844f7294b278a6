/* The classifier: a function's class, and the other coarse figures of its signature. */
#ifndef VGT_ANALYSIS_SIGNATURES_SIGNATURE_H
#define VGT_ANALYSIS_SIGNATURES_SIGNATURE_H

#include "analysis/signatures/cost_graph.h"

typedef struct {
    Amount of[DIMENSION_COUNT];
    Class classes[CLASSED_DIMENSIONS];
    Class class;         /* the highest of those */
    bool is_lower_bound; /* some calls could not be followed, or a metric not observed */
} Signature;

Class classify(const CostGraph *graph, Dimension dimension, Amount amount);

/* 0 for none, else 1 + log10 of the count, to one decimal. */
double complexity_of(uint64_t count);

/* "low", "medium" or "high"; or "unknown" if it is low only as far as could be seen. */
const char *signature_class_name(const Signature *signature);

/* One for each of the graph's functions. Sites are counted up to their thresholds, or to
 * `most_sites` if that is more. The caller frees the result. */
Signature *cost_graph_signatures(const CostGraph *graph, bool shares_cycles, guint most_sites);

/* The signatures of the entry points of the graph's ELF file. */
DescribedLibrary *describe_library(const CostGraph *graph);

#endif
