#include "format/chunk.h"

#include <stddef.h>
#include <string.h>

/* The recorder is freestanding, where each word read would be a call. */
#define memcpy __builtin_memcpy
#define XXH_INLINE_ALL
#include <xxhash.h>

__attribute__((nonnull(1))) uint64_t vgt_chunk_checksum(const VgtChunkHeader *header,
                                                        const void *payload)
{
    uint64_t seed = XXH64(header, offsetof(VgtChunkHeader, checksum), 0);
    return XXH64(payload, header->stored_bytes, seed);
}

uint64_t vgt_child_stream(uint64_t parent, uint64_t ordinal)
{
    /* The top bit keeps it apart from 0 and VGT_FIRST_STREAM. */
    return XXH64(&ordinal, sizeof ordinal, parent) | UINT64_C(1) << 63;
}
