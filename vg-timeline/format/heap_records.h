/* The heap over time. records.h explains the notation. */
#ifndef VGT_FORMAT_HEAP_RECORDS_H
#define VGT_FORMAT_HEAP_RECORDS_H

#define VGT_HEAP_RECORD_KINDS(X)

#endif
