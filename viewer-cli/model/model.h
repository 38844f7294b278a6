/* A whole run: its processes, their images and their threads. Read-only once loaded. */
#ifndef VGT_MODEL_MODEL_H
#define VGT_MODEL_MODEL_H

#include "model/symbols.h"
#include "trace/load_source.h"

typedef struct Model Model;
typedef struct Process Process;
typedef struct Sources Sources;
typedef struct InlineCosts InlineCosts;

/* A thread that calls exec goes on as the same thread. */
typedef struct {
    const Process *process;
    guint number; /* from 1 in its process */
    char *name;   /* NULL unless the program gave it one */
    VgtCosts costs;
} Thread;

/* A named stretch of a thread's work, as nested in others. One for all processes and threads. */
typedef struct Region {
    guint index;
    char *name;
    const struct Region *parent; /* NULL for an outermost one */
} Region;

/* What model/source.c and model/inline_shares.c work out about an image when first asked. */
typedef struct {
    const struct Location **call_sites;
    InlineCosts *inline_costs;
} Derived;

/* A process from its start, fork or exec to its end or next exec. */
typedef struct {
    const Process *process;
    TraceStream *stream;
    char *command;
    const Function **functions; /* by the stream's function index */
    Thread **threads;           /* by the stream's thread index */
    const Region **regions;     /* by the stream's region index; the first is NULL */
    const Model *model;
    Derived *derived;
} Image;

typedef enum {
    ENDING_EXITED,
    ENDING_KILLED,    /* by a signal that the recorder saw coming */
    ENDING_UNTRACED,  /* it went on in a program that cannot be traced */
    ENDING_CUT_SHORT, /* its recording stops early */
    ENDING_MISSING    /* its next or only stream was never written */
} Ending;

struct Process {
    guint number, parent; /* see trace/walk.h; the parent may be 0 */
    GPtrArray *images;
    guint thread_count;
    VgtCosts costs;
    Ending ending;
};

struct Model {
    TraceFile *file;
    Symbols *symbols;
    Sources *sources;
    GPtrArray *processes, *images, *threads, *regions;
    GHashTable *process_of_stream, *region_by_key;
    VgtCosts totals, phases[VGT_PHASE_COUNT];
    VgtCosts unplaced; /* the part of the totals that stands under [cut short] */
    uint64_t wall_nanoseconds;
    uint64_t input_count; /* of INPUT events */
    /* Bits for the stored metrics that could not be observed in some images, and in all. */
    uint64_t partly_unseen, wholly_unseen;
    bool has_wall_time, complete;
    bool is_baseline; /* it has costs, but no timeline to speak of */
};

/* Takes over `file`. With TRACE_DETAIL_DEFINITIONS, `totals` are the only valid costs. */
Model *model_load(TraceFile *file, TraceDetail detail, GError **error);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* The process of a stream that an event names. */
const Process *model_process_of(const Model *model, uint64_t stream);

/* NULL if the run has no such stream. */
const Image *model_image_of(const Model *model, uint64_t stream);

/* NULL if none of the process's streams is in the file. */
const Image *process_last_image(const Process *process);

/* In hexadecimal. The caller frees it. */
char *process_digest(const Process *process, const TraceDigests *digests);

/* All that a thread spent in one phase of one image. */
VgtCosts root_costs(const TraceRoot *root);

const Thread *image_thread_at(const Image *image, uint64_t path_id);

#endif
