/* Sums call paths into rows. A path counts once towards a row's inclusive cost however often the
 * row occurs on it, so recursion never takes a row above the total. */
#ifndef VGT_MODEL_TALLY_H
#define VGT_MODEL_TALLY_H

#include "model/selection.h"

typedef struct {
    guint index; /* of a function or an object in the model's symbols */
    uint64_t self, inclusive, calls;
} TallyRow;

/* Each returns the TallyRows that have any cost or call, in order of index. */

GArray *tally_functions(const Model *model, const Selection *selection);

/* Calls are those that come from another object. */
GArray *tally_objects(const Model *model, const Selection *selection);

/* `focus` has a flag for each function. A row holds the calls from it into the focus, or from the
 * focus into it, and what those calls cost. */
GArray *tally_callers(const Model *model, const Selection *selection, const bool *focus);
GArray *tally_callees(const Model *model, const Selection *selection, const bool *focus);

/* The focus taken as one function. */
TallyRow tally_focus(const Model *model, const Selection *selection, const bool *focus);

/* Largest first. */
void tally_sort_by_self(GArray *rows);
void tally_sort_by_inclusive(GArray *rows);

#endif
