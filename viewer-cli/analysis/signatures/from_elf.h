/* Adds to a graph what could happen in an ELF file, and in the libraries that its calls reach. */
#ifndef VGT_ANALYSIS_SIGNATURES_FROM_ELF_H
#define VGT_ANALYSIS_SIGNATURES_FROM_ELF_H

#include "analysis/signatures/cost_graph.h"

/* `models` are runs that show where indirect calls lead. */
bool cost_graph_add_elf(CostGraph *graph, const char *path, const GPtrArray *models,
                        GError **error);

#endif
