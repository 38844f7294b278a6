/* Random pausing: stop the run a few times, and whatever line is on several of the stacks is worth
 * removing. Each estimate stands beside the exact figure, to show how far sampling can be trusted.
 */
#ifndef VGT_ANALYSIS_STACKS_PAUSES_H
#define VGT_ANALYSIS_STACKS_PAUSES_H

#include "analysis/common.h"

typedef struct {
    const Selection *selection;
    guint count;
    uint32_t seed;
    bool in_real_time; /* blocked time counts too, and the selection's metric is ignored */
} PauseQuery;

Document *analyse_pauses(const Model *model, const PauseQuery *query, GError **error);

#endif
