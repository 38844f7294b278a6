/* What the functions of one or two runs cost, and the calls between them. A path counts once
 * towards a vertex or an arc however often that occurs on it, so recursion takes nothing above the
 * total. */
#ifndef VGT_ANALYSIS_GRAPH_WEIGHTS_H
#define VGT_ANALYSIS_GRAPH_WEIGHTS_H

#include "model/selection.h"

/* Figures come in pairs. With one run, those for BEFORE are 0. */
enum {
    BEFORE,
    AFTER,
    RUN_COUNT
};

typedef struct {
    const Model *model; /* NULL if there is no such run */
    Selection selection;
    const bool *focus;      /* by vertex; only paths through these count, unless it is NULL */
    const guint *vertex_of; /* by function */
} WeighedRun;

typedef struct {
    const Function *function;
    uint64_t self[RUN_COUNT], inclusive[RUN_COUNT], calls[RUN_COUNT];
    bool ran[RUN_COUNT];
    bool is_focus, is_inlined;
    guint times_on_path;
} Vertex;

typedef struct {
    guint from, to;
    uint64_t cost[RUN_COUNT], calls[RUN_COUNT];
    bool is_direct; /* at least in part; the rest passes through functions that are left out */
    guint times_on_path;
} Arc;

typedef struct {
    Vertex *vertices;
    guint vertex_count;
    guint root; /* the vertex of [entry], whose inclusive cost is the total */
    GArray *arcs;
} Weights;

/* Arcs join the vertices that are `kept`, or all if that is NULL. PLT stubs are always left out. */
Weights weigh_calls(const WeighedRun runs[RUN_COUNT], guint vertex_count, const bool *kept);
void weights_clear(Weights *weights);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Weights, weights_clear)

static inline int64_t growth(const uint64_t figures[RUN_COUNT])
{
    return (int64_t)(figures[AFTER] - figures[BEFORE]);
}

#endif
