/* Damages a run's records, and writes them with checksums that hold. */
#ifndef VGT_TESTS_MUTATE_H
#define VGT_TESTS_MUTATE_H

#include "export/fields.h"
#include "viewer_synthetic.h"

extern GRand *dice;
extern GStringChunk *kept_bytes; /* for the records of the run that is being damaged */

/* From 0 to `sides` - 1. */
guint roll(guint sides);

typedef struct {
    GBytes *trace;
    VgtSection section; /* where most of it is */
    Script *script;
    GArray *records_before;
} Damage;

/* Changes `run` itself. The caller ends with damage_finish, which undoes it unless it `stays`. */
Damage damage_run(const GPtrArray *run);

/* Likewise, for a number in all records of a kind, in the first stream that has any. `trace` is
 * NULL if none has. */
Damage damage_field(const GPtrArray *run, VgtRecordKind kind, const Field *field, uint64_t value);

void damage_finish(Damage *damage, bool stays);

#endif
