/* Two runs, and which object and function of one is which of the other. Addresses, folders and
 * line numbers play no part in that. */
#ifndef VGT_ANALYSIS_DIFF_COMPARISON_H
#define VGT_ANALYSIS_DIFF_COMPARISON_H

#include "model/model.h"

typedef enum {
    OLD,
    NEW,
    SIDE_COUNT
} Side;

/* Whose cost it is. */
typedef enum {
    OWNER_PROGRAM, /* with the libraries that are not the system's */
    OWNER_ALLOCATOR,
    OWNER_LOADER,
    OWNER_SYSTEM,
    OWNER_COUNT
} Owner;

/* A program or library, in either run or both. */
typedef struct {
    guint index;
    const Object *objects[SIDE_COUNT]; /* NULL in a run that lacks it */
    Owner owner;
    bool rebuilt; /* unless both runs have it with one build-id */
    bool has_lines[SIDE_COUNT];
} Module;

typedef enum {
    MATCHED_BY_NAME,   /* up to compiler suffixes, hashes and parameters; or not at all */
    MATCHED_BY_OBJECT, /* all of a rebuilt object's functions that have no name to go by */
    MATCHED_AS_MOVED,  /* to another object */
    MATCHED_AS_RENAMED
} MatchKind;

/* A function of the source, in either run or both. Its clones and overloads are all one Match. */
typedef struct {
    guint index;
    MatchKind kind;
    const Module *module;
    char *name;                            /* the new one, if there are two */
    const Function *functions[SIDE_COUNT]; /* the first of each run, or NULL */
    uint64_t bytes[SIDE_COUNT];            /* of code */
    Owner owner;
    /* Code that users call but do not change: the system's, or the language's own library. */
    bool is_opaque;
} Match;

typedef struct {
    const Model *models[SIDE_COUNT];
    GPtrArray *modules, *matches;   /* a Match that has no functions was merged into another */
    Module **module_of[SIDE_COUNT]; /* by object index */
    Match **match_of[SIDE_COUNT];   /* by function index */
} Comparison;

/* The models need TRACE_DETAIL_INSTRUCTION_COSTS, and must outlive the comparison. */
Comparison *comparison_new(const Model *old, const Model *new);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

static inline const Match *match_of(const Comparison *comparison, Side side,
                                    const Function *function)
{
    return comparison->match_of[side][function->index];
}

static inline Side other_side(Side side)
{
    return side == OLD ? NEW : OLD;
}

static inline int64_t change_of(const uint64_t amounts[SIDE_COUNT])
{
    return (int64_t)(amounts[NEW] - amounts[OLD]);
}

/* The change as a part of the old amount, which must not be 0. */
static inline double growth_of(const uint64_t amounts[SIDE_COUNT])
{
    return (double)change_of(amounts) / (double)amounts[OLD];
}

/* Its new name, if it has two. */
const char *module_name(const Module *module);

extern const char *const owner_names[OWNER_COUNT];
extern const char *const side_names[SIDE_COUNT];

#endif
