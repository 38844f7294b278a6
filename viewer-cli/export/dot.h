/* Writes a graph in Graphviz's language. */
#ifndef VGT_EXPORT_DOT_H
#define VGT_EXPORT_DOT_H

#include <stdio.h>

#include "analysis/graph/diagram.h"

void write_dot(const Diagram *diagram, FILE *out);

#endif
