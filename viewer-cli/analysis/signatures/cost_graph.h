/* Calls that happened, or that could happen, in the one form that the classifier reads.
 *
 * From traces, a node is a call path that leads to an allocation, a lock or a syscall. The nodes
 * form trees and stand in postorder. From ELF files, a node is a function or an inlined copy of
 * one, and the edges may form cycles. */
#ifndef VGT_ANALYSIS_SIGNATURES_COST_GRAPH_H
#define VGT_ANALYSIS_SIGNATURES_COST_GRAPH_H

#include "code/known.h"
#include "format/site_records.h"
#include "model/source.h"
#include "rules/rules.h"

typedef enum {
    EDGE_RETURNED = VGT_SITE_RETURNED,
    EDGE_ONCE = VGT_SITE_ONCE,
    EDGE_FAILING = VGT_SITE_FAILING,
    EDGE_TO_ALLOCATOR = 8, /* whose own locks and syscalls come and go with the heap's state */
    EDGE_WITHIN = 16,      /* no call: it leads to inlined code or to an instruction */
    EDGES_SET_ASIDE = EDGE_ONCE | EDGE_FAILING | EDGE_TO_ALLOCATOR
} EdgeFact;

typedef struct Host Host;

typedef struct {
    uint64_t site; /* tells call sites apart */
    const Location *location;
    guint callee;
    unsigned facts;
} Edge;

typedef struct {
    guint function;
    guint first_edge, edge_count;
    guint depth;    /* in a trace's tree */
    uint64_t calls; /* 0 unless they were counted */
    uint64_t own[DIMENSION_COUNT];
} Node;

/* A function with all its clones, inlined copies and appearances in several traces. */
typedef struct GraphFunction {
    guint index;
    const Function *function;
    const Location *definition; /* may be NULL */
    char **plain_names;
    Known known;
    bool is_subject;  /* it ran, or is in a file that was named: it is listed and checked */
    unsigned roles;   /* a bit for each FunctionRole */
    const Host *host; /* NULL unless it is a library's function that calls functors */
    struct GraphFunction *functor; /* the one that it calls; itself if there are several */
    guint cycle, family; /* see cost_graph_group; a family implements one virtual method */

    unsigned declared; /* a bit for each dimension that an override or a library's file replaces */
    Amount declarations[DIMENSION_COUNT];

    /* From traces. */
    bool has_other_uses; /* it was called in none of its roles */
    uint64_t calls;
    VgtCosts costs;  /* of those calls, inclusive, without what is set aside */
    uint64_t unseen; /* a bit for each stored metric */
    /* From ELF files. */
    bool fails;
} GraphFunction;

typedef struct {
    const Rules *rules;
    unsigned set_aside; /* the EdgeFacts of work that does not count */
    bool is_static;
    GPtrArray *functions;
    GArray *nodes, *edges;
    GHashTable *by_key;
    bool *used_overrides;
    GPtrArray *notices;
    Symbols *symbols; /* of the functions that no trace holds */

    GPtrArray *models; /* not owned */
    /* From ELF files. */
    struct Locations *locations;
    DescribedLibrary *library; /* the last file's name, without entries */
    GHashTable *exports;       /* its symbols, to GraphFunctions */
} CostGraph;

#define GRAPH_FUNCTION(graph, index) ((GraphFunction *)(graph)->functions->pdata[index])
#define GRAPH_NODE(graph, index) (&g_array_index((graph)->nodes, Node, index))
#define GRAPH_EDGE(graph, index) (&g_array_index((graph)->edges, Edge, index))

CostGraph *cost_graph_new(const Rules *rules, unsigned set_aside);
void cost_graph_free(CostGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CostGraph, cost_graph_free)

/* Finds or adds it. `library_name` is the name by which a library's file may describe it. */
GraphFunction *cost_graph_function(CostGraph *graph, const Function *function,
                                   const Location *definition, const char *library_name);

/* Returns its index. What is declared for its function replaces `node.own`. */
guint cost_graph_add_node(CostGraph *graph, Node node);
void cost_graph_set_edges(CostGraph *graph, guint node, const Edge *edges, guint count);

/* Whether the edge's work is left out, if `set_aside` is. */
static inline bool edge_is_set_aside(const Edge *edge, unsigned set_aside, Dimension dimension)
{
    return edge->facts & set_aside & ~(dimension == DIMENSION_ALLOCS ? EDGE_TO_ALLOCATOR : 0);
}

/* The facts that follow from a callee's name. */
unsigned facts_of_call_to(Known known);

typedef enum {
    GROUP_CYCLE,
    GROUP_FAMILY
} GroupKind;

/* The index of the function that stands for all in its group. */
guint cost_graph_group(const CostGraph *graph, GroupKind kind, guint function);
void cost_graph_join(CostGraph *graph, GroupKind kind, guint one, guint other);

/* The indexes of the subjects that match; or else of the members of a class or a namespace that
 * does. If there are none, the error offers near names. */
GArray *cost_graph_find(const CostGraph *graph, const Pattern *pattern, GError **error);

#endif
