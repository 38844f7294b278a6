/* The trace file: a header, then checksummed chunks of whole records. Integers are little-endian.
 *
 * While a run goes on, all its processes append raw chunks to the one file, each chunk in a single
 * write, and hold a shared flock on it. A process that is killed or meets a full disk can leave a
 * torn chunk with other streams' chunks after it, so a reader searches for the next chunk magic. A
 * stream ends where its sequence numbers first skip.
 *
 * The last process to end runs `vgt seal`, which takes the lock exclusively and replaces the file
 * with a sealed one: the same records with the costs summed, in a fixed order, compressed, and
 * closed by an END chunk. Any damage to a sealed file is corruption. */
#ifndef VGT_FORMAT_CHUNK_H
#define VGT_FORMAT_CHUNK_H

#include <stdint.h>

#define VGT_FILE_MAGIC "\x89VGT\r\n\x1a\n"
#define VGT_CHUNK_MAGIC "\xf5vgc"

enum {
    VGT_FORMAT_VERSION = 1,
    VGT_FIRST_STREAM = 1, /* the stream of the program that the user started */
    VGT_MAX_CHUNK_BYTES = 16 << 20,
    VGT_MAX_ID = 1 << 28 /* of objects, functions, calls, paths, runs and threads */
};

/* Far apart in bits, so that damage cannot turn one into the other. */
typedef enum {
    VGT_FILE_STREAMS = 0x6e65706f,
    VGT_FILE_SEALED = 0x6c616573
} VgtFileState;

typedef struct {
    char magic[8];
    uint32_t version;
    uint32_t state;
} VgtFileHeader;

/* Those after the timeline are annexes, which only the views that need them read. Sealing copies an
 * annex record by record, so the recorder must write the same records in every run. */
typedef enum {
    VGT_SECTION_PROFILE,
    VGT_SECTION_TIMELINE,
    VGT_SECTION_SLICES,
    VGT_SECTION_OUTLIERS,
    VGT_SECTION_STARTUP,
    VGT_SECTION_HEAP,
    VGT_SECTION_DATA,
    VGT_SECTION_SOURCE,    /* added by sealing */
    VGT_SECTION_VARIABLES, /* likewise */
    VGT_SECTION_SITES,     /* likewise */
    VGT_SECTION_END
} VgtSection;

typedef enum {
    VGT_ENCODING_RAW,
    VGT_ENCODING_ZSTD
} VgtEncoding;

typedef struct {
    char magic[4];
    uint16_t section;
    uint16_t encoding;
    uint32_t stored_bytes; /* of the payload that follows */
    uint32_t raw_bytes;    /* of the payload once decompressed */
    uint64_t stream;
    uint64_t sequence; /* from 0 in each stream, over all sections */
    uint64_t checksum;
} VgtChunkHeader;

/* Covers the header's other fields and the stored payload. */
uint64_t vgt_chunk_checksum(const VgtChunkHeader *header, const void *payload);

/* Names the stream that `parent` starts with its `ordinal`th fork or exec. Processes need no
 * shared counter for this, and the names are the same in every run. */
uint64_t vgt_child_stream(uint64_t parent, uint64_t ordinal);

#endif
