/* Where recorded runs saw the indirect calls of a program's binaries go. */
#ifndef VGT_ANALYSIS_SIGNATURES_OBSERVED_CALLS_H
#define VGT_ANALYSIS_SIGNATURES_OBSERVED_CALLS_H

#include "code/program.h"
#include "model/model.h"

typedef struct ObservedCalls ObservedCalls;

/* Fails if a run did not load the program's first binary. */
ObservedCalls *observed_calls_new(Program *program, const GPtrArray *models,
                                  const GPtrArray *described, GError **error);
void observed_calls_free(ObservedCalls *calls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObservedCalls, observed_calls_free)

/* Appends the Routines that the instruction reached, and NULL for any whose code is not at hand.
 * Libraries that the run opened with dlopen join the program. */
void observed_calls_find(ObservedCalls *calls, const Binary *binary, uint64_t address,
                         GPtrArray *routines);

#endif
