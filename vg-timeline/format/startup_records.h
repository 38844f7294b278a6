/* The steps of start-up and exit. records.h explains the notation. */
#ifndef VGT_FORMAT_STARTUP_RECORDS_H
#define VGT_FORMAT_STARTUP_RECORDS_H

#define VGT_STARTUP_RECORD_KINDS(X)

#endif
