/* Where records that are made at sealing go: into the sealed file, or straight to their reader. */
#ifndef VGT_TRACE_RECORD_SINK_H
#define VGT_TRACE_RECORD_SINK_H

#include "format/codec.h"

typedef struct {
    void (*add)(void *target, const VgtRecord *record);
    void *target;
} RecordSink;

#endif
