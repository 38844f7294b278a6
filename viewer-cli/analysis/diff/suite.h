/* Many pairs of traces as one comparison. Each pair is taken in and then let go. */
#ifndef VGT_ANALYSIS_DIFF_SUITE_H
#define VGT_ANALYSIS_DIFF_SUITE_H

#include "analysis/diff/diff.h"

typedef struct Suite Suite;

/* The query must outlive it. */
Suite *suite_new(const DiffQuery *query);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* Names must be printable. */

void suite_compare(Suite *suite, const char *name, const Model *old, const Model *new);

/* A trace that only the folder on this side has. */
void suite_add_single(Suite *suite, const char *name, Side side);

void suite_add_unreadable(Suite *suite, const char *name, const char *reason);

/* Call it once. `leader` gets the name of the pair that most deserves a look, which lives as long
 * as the suite, or NULL. */
Document *suite_finish(Suite *suite, const char **leader);

#endif
