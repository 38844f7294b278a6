/* Which inputs may have made two runs part. A trace holds no data, so this is a ranking, not proof.
 */
#ifndef VGT_ANALYSIS_SUSPECTS_H
#define VGT_ANALYSIS_SUSPECTS_H

#include "analysis/inputs.h"
#include "model/parting.h"

/* Returns at least one Input, the likeliest first. */
GArray *find_suspects(const Run runs[2], const Parting *parting);

#endif
