/* With --data=yes, every access is also charged to the object at its address, and noted in its
 * cache line while there are several threads. format/data_records.h describes the result. */
#ifndef VGT_DATA_DATA_H
#define VGT_DATA_DATA_H

#include "data/access.h"
#include "tool/valgrind.h"

/* Makes `block` report an access of the instruction at `instruction`. The caches must just have
 * seen it. The caller may yet change a read's kind. `guard` may be NULL. */
Accessor *data_add_access(IRSB *block, Function *function, Addr instruction, VgtAccessKind kind,
                          IRExpr *address, unsigned bytes, IRExpr *guard);

#endif
