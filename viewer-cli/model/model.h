/* A whole run: its processes, their images and their threads. Read-only once loaded. */
#ifndef VGT_MODEL_MODEL_H
#define VGT_MODEL_MODEL_H

#include "model/symbols.h"

typedef struct Process Process;

/* A thread that calls exec goes on as the same thread. */
typedef struct {
    const Process *process;
    guint number; /* from 1 in its process */
    char *name;   /* NULL unless the program gave it one */
    VgtCosts costs;
} Thread;

/* A process from its start, fork or exec to its end or next exec. */
typedef struct {
    const Process *process;
    TraceStream *stream;
    char *command;
    const Function **functions; /* by the stream's function index */
    Thread **threads;           /* by the stream's thread index */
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

typedef struct {
    TraceFile *file;
    Symbols *symbols;
    GPtrArray *processes, *images, *threads;
    GHashTable *process_of_stream;
    VgtCosts totals, phases[VGT_PHASE_COUNT];
    VgtCosts unplaced; /* the part of the totals that stands under [cut short] */
    uint64_t wall_nanoseconds;
    bool has_wall_time, complete;
} Model;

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

/* The names of the functions on a path, outermost first and ended by NULL. "[...]" stands where
 * folded recursion or the path limit hides frames. */
GPtrArray *image_stack(const Image *image, uint64_t path_id);

/* A path in a few words: the program's innermost function, what that called, and where the path
 * ends, as in "save > fclose > ... > write". The caller frees it. */
char *image_call_site(const Image *image, uint64_t path_id);

/* Whether paths of two runs, which may number them differently, are alike. Either may be 0. */
bool image_paths_match(const Image *image, uint64_t path, const Image *twin, uint64_t twin_path);

/* Gives a path's self costs, and returns its calls. */
uint64_t image_path_costs(const Image *image, uint64_t path_id, VgtCosts *costs);

const Thread *image_thread_at(const Image *image, uint64_t path_id);

/* The function in which a path ends, or NULL for a root. */
const Function *image_function_at(const Image *image, uint64_t path_id);

#endif
