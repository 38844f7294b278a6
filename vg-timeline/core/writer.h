/* Gathers this process's records into chunks. */
#ifndef VGT_CORE_WRITER_H
#define VGT_CORE_WRITER_H

#include <stdbool.h>

#include "format/codec.h"

/* Begins a stream, and drops whatever a forked child has inherited unwritten. */
void writer_start(uint64_t stream);
void writer_put(const VgtRecord *record);
void writer_flush(void);

/* Definitions are written when first needed, and again in each forked child's stream. Each keeps
 * one of these, zero at first, to know whether the current stream has it. */
typedef uint16_t WrittenMark;
extern WrittenMark writer_generation;

/* True if the caller must write the definition now. */
static inline bool writer_claim(WrittenMark *mark)
{
    bool unwritten = *mark != writer_generation;
    *mark = writer_generation;
    return unwritten;
}

#endif
