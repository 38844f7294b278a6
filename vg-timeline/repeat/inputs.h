/* Notes in the trace what the program took that can differ between runs. */
#ifndef VGT_REPEAT_INPUTS_H
#define VGT_REPEAT_INPUTS_H

#include "format/records.h"

/* On the current path, unless it has been noted there before. */
void inputs_note(VgtInputKind kind);

#endif
