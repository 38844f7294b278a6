/* What `vgt signatures` and `vgt check` have in common: they read traces, ELF files or both, under
 * the thresholds, overrides and libraries that files and options give. */
#ifndef VGT_CMD_GRAPH_SOURCE_H
#define VGT_CMD_GRAPH_SOURCE_H

#include "analysis/signatures/cost_graph.h"
#include "cmd/request.h"

#define GRAPH_USAGE \
    "TRACE... [OPTION...]\nELF-FILE... [TRACE...] [OPTION...]\n[OPTION...] -- PROGRAM ARG..."

extern const GOptionEntry graph_options[];

typedef struct {
    Rules *rules;
    unsigned set_aside;

    GPtrArray *models;
    guint elf_files;
    CostGraph *graph;
    char *subject; /* the words by which another command would read the same */
} GraphSource;

/* Reads the options and the rules, before anything is recorded. */
bool graph_source_prepare(GraphSource *source, GError **error);

bool graph_source_open(GraphSource *source, const Command *command, const Arguments *arguments,
                       const Request *request, GError **error);

/* Takes over the document. Returns the exit status. */
int graph_source_show(const GraphSource *source, const Request *request, Document *document);

void graph_source_clear(GraphSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GraphSource, graph_source_clear)

#endif
