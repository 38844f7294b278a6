/* The steps by which one image started up, loaded libraries and exited, and those libraries.
 * Times are the instructions since the image began. All text is printable. */
#ifndef VGT_MODEL_STEPS_H
#define VGT_MODEL_STEPS_H

#include "model/model.h"

/* Start-up ends where main begins, unless the caller says otherwise. */
typedef enum {
    STAGE_STARTUP,
    STAGE_MAIN,
    STAGE_EXIT,
    STAGE_COUNT
} Stage;

typedef struct Step Step;

/* One load of an ELF file. The program and its loader count too. */
typedef struct Library {
    guint index;
    VgtObjectKind kind;
    char *file;
    char *name;          /* its soname, or else its file's name without the folder */
    char **needed_names; /* its DT_NEEDED entries */
    GPtrArray *needs;    /* the Libraries that those name */
    uint64_t load_time;
    /* Why it was loaded. Neither is set for the program, or for a preloaded library. */
    const struct Library *needed_by;
    const Step *opened_by; /* a dlopen */
    bool inherited;        /* loaded before the fork that began this image */
    /* False if its code ran only in the constructors, destructors, exit handlers and ifunc
     * resolvers of libraries that are unused too, itself included. */
    bool used;
    VgtCosts costs; /* the self costs of its steps */
} Library;

struct Step {
    guint index, depth;
    const Step *parent; /* NULL at depth 0 */
    VgtStepKind kind;
    Stage stage; /* in which it began */
    /* For whose sake it ran; NULL if unknown, or if the library was not found. */
    const Library *library;
    /* The constructor, destructor, handler or resolver, or what a lazy bind found; else NULL. */
    const Function *function;
    uint64_t offset; /* where it enters that, as the function's file numbers it */
    char *request;   /* the name that a search or dlopen was given; else NULL */
    VgtStepList list;
    uint64_t position;     /* in its list, from 0, if that is an array */
    uint64_t path;         /* an id, for model/stack.h */
    uint64_t registration; /* the path that registered an exit handler; 0 if unknown */
    /* One step stands for all `count` symbol lookups of a relocation, and shares its times. */
    uint64_t count, start, end;
    uint64_t failed_opens;
    /* What other threads did meanwhile is in none of these. */
    VgtCosts self, inclusive, self_in[STAGE_COUNT];
};

typedef struct {
    const Image *image;
    GPtrArray *steps;     /* in the order in which they began */
    GPtrArray *libraries; /* in the order in which they were loaded */
    /* What ran outside any step. With the steps' self costs, it adds up to the image's totals. */
    VgtCosts rest[STAGE_COUNT][VGT_PHASE_COUNT];
    VgtCosts stages[STAGE_COUNT];
} Steps;

/* `startup_end` is what the image had spent when its start-up ended, or NULL for main. */
Steps *steps_load(const Model *model, const Image *image, const VgtCosts *startup_end,
                  GError **error);
void steps_free(Steps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Steps, steps_free)

/* What the image had spent when it first entered any of the functions that are flagged by index. */
bool steps_find_first_call(const Model *model, const Image *image, const bool *functions,
                           VgtCosts *spent);

/* Inlined code is not entered by a call. This is the first moment known to lie within one of the
 * functions: such a first call, an event, or the first call of a function that only they call. */
bool steps_find_first_sign(const Model *model, const Image *image, const bool *functions,
                           VgtCosts *spent);

/* The same for its first mark of this name. */
bool steps_find_mark(const Model *model, const Image *image, const char *name, VgtCosts *spent);

/* Whether the step is a function of the program or of a library, rather than the loader's work. */
bool step_is_function(const Step *step);

/* Its function, request or library. A function without a symbol is named after its place, as in
 * "libz.so.1 init_array[2]", which stays the same from one build to the next. The caller frees it.
 */
char *step_name(const Step *step);
bool step_is_named_by_place(const Step *step);

const char *step_kind_name(VgtStepKind kind);
/* NULL for VGT_LIST_NONE. */
const char *step_list_name(VgtStepList list);
bool step_list_is_array(VgtStepList list);

#endif
