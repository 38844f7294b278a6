#include "trace/writer.h"

#include <string.h>
#include <zstd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/job.h"
#include "trace/limits.h"

enum {
    /* The digest covers whole chunks, so changing their size changes every digest. */
    CHUNK_BYTES = 4 << 20,
    /* On a compiler's trace, level 1 gives 15% more bytes, and level 5 takes twice the time for 5%
     * fewer. */
    COMPRESSION_LEVEL = 3,
    MIN_BYTES_FOR_A_THREAD = 32 << 10
};

/* The previous chunk, which is compressed while the next one fills. */
typedef struct {
    VgtChunkHeader header;
    uint8_t *payload; /* NULL if there is no such chunk */
    ZSTD_CCtx *compressor;
    Job compression;
} Outgoing;

struct TraceWriter {
    FILE *out;
    XXH3_state_t *hash;
    uint64_t stream, sequence, chunk_count;
    VgtSection section;
    VgtCodec codec;
    uint8_t *raw;
    size_t size, capacity;
    Outgoing outgoing;
};

TraceWriter *trace_writer_new(FILE *out)
{
    TraceWriter *writer = g_new0(TraceWriter, 1);
    writer->out = out;
    writer->outgoing.compressor = ZSTD_createCCtx();
    writer->hash = XXH3_createState();
    if (!writer->outgoing.compressor || !writer->hash)
        g_error("out of memory");
    if (out) {
        VgtFileHeader header = {.version = VGT_FORMAT_VERSION, .state = VGT_FILE_SEALED};
        memcpy(header.magic, VGT_FILE_MAGIC, sizeof header.magic);
        fwrite(&header, sizeof header, 1, out);
    }
    return writer;
}

static void write_chunk(TraceWriter *writer, VgtChunkHeader header, const void *payload)
{
    memcpy(header.magic, VGT_CHUNK_MAGIC, sizeof header.magic);
    header.checksum = vgt_chunk_checksum(&header, payload);
    fwrite(&header, sizeof header, 1, writer->out);
    fwrite(payload, 1, header.stored_bytes, writer->out);
    writer->chunk_count++;
}

/* Adds a frame that zstd skips, if readers would refuse the chunk as too small. Returns its size.
 */
static size_t pad(uint8_t *compressed, size_t size, size_t raw_bytes)
{
    size_t least = (raw_bytes + TRACE_MAX_GROWTH - 1) / TRACE_MAX_GROWTH;
    if (size >= least)
        return size;
    const uint32_t frame[] = {ZSTD_MAGIC_SKIPPABLE_START, least - size};
    memcpy(compressed + size, frame, sizeof frame);
    memset(compressed + size + sizeof frame, 0, least - size);
    return least + sizeof frame;
}

/* Leaves the chunk raw if it does not shrink. */
static void compress(void *data)
{
    Outgoing *chunk = data;
    size_t bound = ZSTD_compressBound(chunk->header.raw_bytes);
    uint8_t *compressed = g_malloc(bound);
    size_t size = ZSTD_compressCCtx(chunk->compressor, compressed, bound, chunk->payload,
                                    chunk->header.raw_bytes, COMPRESSION_LEVEL);
    if (ZSTD_isError(size) || size >= chunk->header.raw_bytes) {
        g_free(compressed);
        return;
    }
    g_free(chunk->payload);
    chunk->payload = compressed;
    chunk->header.encoding = VGT_ENCODING_ZSTD;
    chunk->header.stored_bytes = pad(compressed, size, chunk->header.raw_bytes);
}

static void write_outgoing(TraceWriter *writer)
{
    Outgoing *chunk = &writer->outgoing;
    job_finish(&chunk->compression);
    if (chunk->payload)
        write_chunk(writer, chunk->header, chunk->payload);
    g_clear_pointer(&chunk->payload, g_free);
}

static void send_off(TraceWriter *writer, VgtChunkHeader header)
{
    write_outgoing(writer);
    Outgoing *chunk = &writer->outgoing;
    chunk->header = header;
    chunk->payload = g_steal_pointer(&writer->raw);
    writer->capacity = 0;
    job_start_if(header.raw_bytes >= MIN_BYTES_FOR_A_THREAD, &chunk->compression, compress, chunk);
}

static void flush(TraceWriter *writer)
{
    if (writer->size == 0)
        return;
    VgtChunkHeader header = {.section = writer->section,
                             .encoding = VGT_ENCODING_RAW,
                             .stored_bytes = writer->size,
                             .raw_bytes = writer->size,
                             .stream = writer->stream,
                             .sequence = writer->sequence++};
    XXH3_128bits_update(writer->hash, &header, sizeof header);
    XXH3_128bits_update(writer->hash, writer->raw, writer->size);
    if (writer->out)
        send_off(writer, header);
    writer->size = 0;
    writer->codec = (VgtCodec){0};
}

void trace_writer_start_stream(TraceWriter *writer, uint64_t name)
{
    XXH3_128bits_reset(writer->hash);
    writer->stream = name;
    writer->sequence = 0;
}

void trace_writer_add(TraceWriter *writer, const VgtRecord *record)
{
    VgtSection section = vgt_record_section(record->kind);
    size_t bound = vgt_record_bound(record);
    if (section != writer->section || writer->size + bound > CHUNK_BYTES)
        flush(writer);
    if (writer->size + bound > writer->capacity) {
        writer->capacity = 2 * (writer->size + bound);
        writer->raw = g_realloc(writer->raw, writer->capacity);
    }
    writer->section = section;
    writer->size =
        vgt_record_encode(&writer->codec, record, writer->raw + writer->size) - writer->raw;
}

static void add_to_writer(void *writer, const VgtRecord *record)
{
    trace_writer_add(writer, record);
}

RecordSink trace_writer_sink(TraceWriter *writer)
{
    return (RecordSink){add_to_writer, writer};
}

TraceDigest trace_writer_end_stream(TraceWriter *writer)
{
    flush(writer);
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(writer->hash));
    TraceDigest digest;
    memcpy(digest.bytes, hash.digest, sizeof digest.bytes);
    return digest;
}

void trace_writer_add_digest(TraceWriter *writer, uint64_t stream, const TraceDigest *digest)
{
    if (!writer->out)
        return;
    flush(writer);
    write_outgoing(writer);
    VgtChunkHeader end = {.section = VGT_SECTION_END,
                          .stored_bytes = sizeof *digest,
                          .raw_bytes = sizeof *digest,
                          .stream = stream,
                          .sequence = writer->chunk_count};
    write_chunk(writer, end, digest);
}

void trace_writer_free(TraceWriter *writer)
{
    write_outgoing(writer);
    ZSTD_freeCCtx(writer->outgoing.compressor);
    XXH3_freeState(writer->hash);
    g_free(writer->raw);
    g_free(writer);
}
