/* The lines that bounce most, summed by object and offset. Each object keeps a few of each kind of
 * sharing and a total for the rest, so a huge shared array cannot crowd out a small counter. */
#ifndef VGT_DATA_FINDINGS_H
#define VGT_DATA_FINDINGS_H

#include "data/bounces.h"

/* A spell of use of the line that starts at `address`. */
void findings_add(uint64_t address, const Bounces *bounces);

void findings_write(void);
/* For a forked child. */
void findings_drop(void);

#endif
