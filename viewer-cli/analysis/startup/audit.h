/* The steps of all selected images, summed by stage, kind and library. */
#ifndef VGT_ANALYSIS_STARTUP_AUDIT_H
#define VGT_ANALYSIS_STARTUP_AUDIT_H

#include "model/selection.h"
#include "model/steps.h"

enum {
    ALL_STEP_KINDS = (1 << VGT_STEP_KIND_COUNT) - 1
};

typedef struct {
    const Selection *selection; /* a metric, and perhaps a process */
    const char *until;          /* the mark or function that ends start-up; NULL for main */
    const char *library;        /* the one to look at; NULL for all */
    bool lists_steps;
    unsigned kinds; /* a bit for each kind of step to list */
    guint rows;
} StartupQuery;

typedef struct {
    VgtCosts costs; /* self */
    uint64_t count, failed_opens;
} Part;

typedef struct {
    Part of[STAGE_COUNT][VGT_STEP_KIND_COUNT];
} Parts;

/* All loads of one file. */
typedef struct {
    const Library *first;
    const Image *image; /* that has `first` */
    bool used, is_chosen;
    Parts parts;
    VgtCosts stages[STAGE_COUNT], costs;
} LibrarySum;

typedef struct {
    const Model *model;
    StartupQuery query;
    GPtrArray *images;    /* Steps */
    GPtrArray *libraries; /* LibrarySums, the costliest in start-up first */
    GPtrArray *unused;    /* those that were never called, the costliest in all first */
    GHashTable *library_by_file;
    Parts parts;
    VgtCosts rest[STAGE_COUNT][VGT_PHASE_COUNT];
    VgtCosts stages[STAGE_COUNT], phases[VGT_PHASE_COUNT], total;
    guint images_with_until; /* that reached it */
    bool until_is_inlined;
} Audit;

/* Fails if the query names a mark, function or library that the run does not have. */
Audit *audit_new(const Model *model, const StartupQuery *query, GError **error);
void audit_free(Audit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Audit, audit_free)

/* In the query's metric. */
uint64_t audit_value(const Audit *audit, const VgtCosts *costs);

/* Whether the step is for the query's library, if it has one. */
bool audit_has_step(const Audit *audit, const Step *step);

void part_add(Part *sum, const Part *more);

#endif
