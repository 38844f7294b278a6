/* One program's memory: the heap over time, who held it, how it was used, mappings and stacks. */
#ifndef VGT_ANALYSIS_HEAP_HEAP_H
#define VGT_ANALYSIS_HEAP_HEAP_H

#include "analysis/common.h"

typedef enum {
    HEAP_PART_GRAPH = 1 << 0,
    HEAP_PART_TREE = 1 << 1,
    HEAP_PART_EXIT = 1 << 2,
    HEAP_PART_SHORT_LIVED = 1 << 3,
    HEAP_PART_REALLOCS = 1 << 4,
    HEAP_PART_MAPPED = 1 << 5,
    HEAP_PART_STACKS = 1 << 6,
    HEAP_PART_SNAPSHOTS = 1 << 7, /* programs are always given these */
    HEAP_OVERVIEW = HEAP_PART_SNAPSHOTS - 1
} HeapPart;

/* Which snapshot's tree to show. */
typedef struct {
    enum {
        MOMENT_PEAK,
        MOMENT_NUMBER,
        MOMENT_TIME, /* the last one by then */
        MOMENT_SHARE /* likewise, for a share of the program's instructions */
    } kind;
    uint64_t value;
    double share;
} Moment;

typedef struct {
    const Selection *selection;
    guint program;    /* from 1 in its process; 0 for the one whose heap grew most */
    unsigned parts;   /* HeapParts */
    bool of_mappings; /* the graph, the trees and the snapshots are of these instead */
    Moment moment;
    guint rows; /* of each table; 0 for all, or ROWS_TO_FIT */
    bool with_system_code;
    unsigned width; /* of the graph, in characters */
} HeapQuery;

#define ROWS_TO_FIT G_MAXUINT

Document *analyse_heap(const Model *model, const HeapQuery *query, GError **error);

#endif
