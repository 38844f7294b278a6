/* Which code can only end in a throw or an abort. */
#ifndef VGT_CODE_FATE_H
#define VGT_CODE_FATE_H

#include "code/body.h"

Fate routine_fate(Program *program, Routine *routine);

/* For each step: whether every way from it fails, or only a throw leads to it. The caller frees
 * the result. */
bool *find_failing_steps(const Body *body);

#endif
