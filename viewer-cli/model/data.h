/* What a run recorded with --data=yes did to its data. format/data_records.h explains the figures.
 * An object that several processes have is one DataObject. All text is printable. */
#ifndef VGT_MODEL_DATA_H
#define VGT_MODEL_DATA_H

#include "model/selection.h"

#define DATA_OPTION "--data=yes"

/* A line of the program's own code if one is known, or else just a function. */
typedef struct {
    const Function *function; /* NULL for code that was too seldom run to be told apart */
    const Location *location; /* may be NULL */
} CodePlace;

typedef struct {
    guint index;
    VgtDataKind kind;
    const char *name;
    const char *type;      /* of a heap block's elements; may be NULL */
    const Object *file;    /* where it is defined or allocated; may be NULL */
    CodePlace site;        /* where it is allocated, or whose frame it is */
    uint64_t bytes, count; /* the largest size, and how many blocks or mappings there were */
} DataObject;

typedef enum {
    MISSES_COLD,
    MISSES_CAPACITY,
    MISSES_CONFLICT,
    MISS_KINDS
} MissKind;

typedef struct {
    uint64_t reads, writes, d1_misses[MISS_KINDS], ll_misses[MISS_KINDS];
} DataCosts;

/* One instruction's accesses to one object. */
typedef struct {
    const DataObject *object;
    const char *field; /* `[].count`, or `+8` without a type; "" for the whole, or if unknown */
    const Function *function; /* the real one */
    uint64_t address;
    DataCosts costs;
    bool has_stride; /* most of its steps are alike */
    int64_t stride;
} DataAccess;

typedef struct {
    const DataObject *object;
    uint64_t thread, home, thread_count, misses;
} DataHome;

typedef struct {
    const DataObject *object;
    const char *field; /* as above, with indexes; in a frame it starts with the variable */
    int64_t offset;    /* of the line in the object */
    uint64_t mask, thread, count;
    VgtAccessKind kind;
    const Function *function; /* may be NULL */
    uint64_t address;
} SharedUse;

typedef struct {
    const Process *process;
    const DataObject *object;
    bool is_true;
    int64_t offset;
    uint64_t address, bounces, true_bounces, spells;
    guint first_use, use_count; /* none if this is the sum of an object's lesser lines */
} SharedLine;

typedef struct {
    GPtrArray *objects;
    GArray *accesses, *homes, *lines, *uses;
    guint lost_images;     /* those that were killed before they could write their data */
    uint64_t most_threads; /* in any one image */
    GStringChunk *text;
} DataProfile;

/* Of the selection, only the process counts. Fails if there is nothing to show. */
DataProfile *data_profile_load(const Model *model, const Selection *selection, GError **error);
void data_profile_free(DataProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataProfile, data_profile_free)

CodePlace code_place_at(const Model *model, const Function *function, uint64_t address);

/* "bump (count.c:12)". The caller frees it. */
char *code_place_text(CodePlace place);

const char *data_kind_name(VgtDataKind kind);

#endif
