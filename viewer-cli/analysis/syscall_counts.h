/* How often each syscall was made, as `strace -c` counts. */
#ifndef VGT_ANALYSIS_SYSCALL_COUNTS_H
#define VGT_ANALYSIS_SYSCALL_COUNTS_H

#include "analysis/common.h"

Table *add_syscall_counts(Document *document, const Model *model);

#endif
