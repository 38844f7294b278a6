/* With --data=yes, every access is also charged to the object at its address, and noted in its
 * cache line while there are several threads. format/data_records.h describes the result. */
#ifndef VGT_DATA_DATA_H
#define VGT_DATA_DATA_H

#include "data/access.h"

/* For the `function`, `address`, `kind` and `bytes` of `model`. The caller may yet change a read's
 * kind. */
Accessor *data_accessor(Accessor model);

/* The caches must just have seen the access. */
void data_note_access(uint64_t address, Accessor *accessor);

#endif
