/* Source lines and inline chains. records.h explains the notation. */
#ifndef VGT_FORMAT_SOURCE_RECORDS_H
#define VGT_FORMAT_SOURCE_RECORDS_H

#define VGT_SOURCE_RECORD_KINDS(X)

#endif
