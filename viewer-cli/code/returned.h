/* Whether a routine hands its caller the block that one of its calls gave it. */
#ifndef VGT_CODE_RETURNED_H
#define VGT_CODE_RETURNED_H

#include "code/body.h"

/* False if the block is also stored elsewhere, or if the call is made again while it is held. */
bool is_result_returned(const Body *body, guint call);

#endif
