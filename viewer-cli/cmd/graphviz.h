/* Turns a graph into a picture, by running Graphviz's `dot`. */
#ifndef VGT_CMD_GRAPHVIZ_H
#define VGT_CMD_GRAPHVIZ_H

#include "analysis/graph/diagram.h"
#include "trace/error.h"

/* `format` is one that dot knows; "dot" itself needs no program. `path` is NULL for standard
 * output. Without the program it fails, after writing DOT to `path` with ".dot" added. */
bool graphviz_write(const Diagram *diagram, const char *format, const char *path, GError **error);

#endif
