/* Writes a graph in Graphviz's language. */
#ifndef VGT_EXPORT_DOT_H
#define VGT_EXPORT_DOT_H

#include <stdio.h>

#include "analysis/graph/graph.h"

void write_dot(const Graph *graph, FILE *out);

#endif
