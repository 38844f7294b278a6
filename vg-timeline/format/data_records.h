/* Accesses by data object. records.h explains the notation. */
#ifndef VGT_FORMAT_DATA_RECORDS_H
#define VGT_FORMAT_DATA_RECORDS_H

#define VGT_DATA_RECORD_KINDS(X)

#endif
