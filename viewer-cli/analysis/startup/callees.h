/* What constructors and exit handlers call, found in one walk over the paths for all of them. */
#ifndef VGT_ANALYSIS_STARTUP_CALLEES_H
#define VGT_ANALYSIS_STARTUP_CALLEES_H

#include "model/selection.h"

/* GCC and Clang put a file's initialisers in helpers, whose names say nothing. */
bool is_initialiser_helper(const Function *function);

typedef struct CalleeSearch CalleeSearch;

CalleeSearch *callee_search_new(void);
void callee_search_free(CalleeSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalleeSearch, callee_search_free)

/* Asks for what the path calls to be added to `callees`, a table with direct keys and values. */
void callee_search_add(CalleeSearch *search, const Image *image, uint64_t path_id,
                       GHashTable *callees);
void callee_search_run(CalleeSearch *search, const Model *model, const Selection *selection);

typedef struct {
    const Function *function;
    uint64_t cost; /* inclusive */
} Callee;

/* The Callees of such a table, the costliest first. */
GArray *callees_in_order(GHashTable *callees);

#endif
