/* All that the timeline draws is blocks in rows. A row's blocks are in order and never overlap, so
 * the script finds those on the screen by bisection. Times are instructions since the run began. */
#ifndef VGT_PAGE_ROWS_H
#define VGT_PAGE_ROWS_H

#include "page/stacks.h"

/* X(IDENTIFIER, name), in the order in which a lane shows its rows. */
#define ROW_KINDS(X)      \
    X(PHASE, "phase")     \
    X(STATE, "state")     \
    X(STEP, "step")       \
    X(REGION, "region")   \
    X(MARK, "mark")       \
    X(SIGNAL, "signal")   \
    X(SYSCALL, "syscall") \
    X(CALL, "call")

typedef enum {
#define X(identifier, name) ROW_##identifier,
    ROW_KINDS(X)
#undef X
    ROW_KIND_COUNT
} RowKind;

extern const char *const row_kind_names[ROW_KIND_COUNT];

/* How a block differs from the others of its kind. web/blocks.js has the same numbers. */
typedef enum {
    TONE_PLAIN,
    TONE_FAILED,
    TONE_WAITING,
    TONE_READY
} Tone;

/* What all rows share. */
typedef struct {
    uint64_t grain; /* neighbours that together span less become one block; calls never do */
    uint64_t merged_blocks;
    Strings labels, texts;
    CostSeries counters[ROW_KIND_COUNT]; /* apart, so that neighbours differ little */
    PageStacks *stacks;
} RowTables;

typedef struct {
    uint64_t start, end;
    guint label; /* a function's index for a call, and else one of the tables' labels */
    Tone tone;
    const char *text; /* may be NULL */
    const Image *image;
    uint64_t path;            /* 0 for no stack */
    const VgtCosts *counters; /* may be NULL */
} Block;

/* The rows of a thread, or of a process as a whole. A zeroed one is empty. */
typedef struct {
    GPtrArray *rows[ROW_KIND_COUNT]; /* by depth */
    Series arrow_lane, arrow_from, arrow_to, arrow_stack;
} Lane;

/* Returns false if the block did not get a place of its own. */
bool lane_add(Lane *lane, RowTables *tables, RowKind kind, guint depth, Block block);

/* An arrow from another thread's lane. They come in order of `to`. `stack` is that thread's, or 0.
 */
void lane_add_arrow(Lane *lane, guint from_lane, uint64_t from, uint64_t to, guint stack);

/* Empties the lane. Adds to the list `details` what only a click or a search needs, for each row.
 */
json_t *lane_take(Lane *lane, PagePart *part, json_t *details, PagePart *details_part);

#endif
