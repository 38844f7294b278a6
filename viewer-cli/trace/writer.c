#include "trace/writer.h"

#include <string.h>
#include <zstd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    /* The digest covers whole chunks, so changing their size changes every digest. */
    CHUNK_BYTES = 4 << 20,
    COMPRESSION_LEVEL = 1
};

struct TraceWriter {
    FILE *out;
    ZSTD_CCtx *compressor;
    XXH3_state_t *hash;
    uint64_t stream, sequence, chunk_count;
    VgtSection section;
    VgtCodec codec;
    uint8_t *raw;
    size_t size, capacity;
};

TraceWriter *trace_writer_new(FILE *out)
{
    TraceWriter *writer = g_new0(TraceWriter, 1);
    writer->out = out;
    writer->compressor = ZSTD_createCCtx();
    writer->hash = XXH3_createState();
    if (!writer->compressor || !writer->hash)
        g_error("out of memory");
    XXH3_128bits_reset(writer->hash);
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

static void compress_and_write(TraceWriter *writer, VgtChunkHeader header)
{
    size_t bound = ZSTD_compressBound(header.raw_bytes);
    g_autofree void *compressed = g_malloc(bound);
    size_t size = ZSTD_compressCCtx(writer->compressor, compressed, bound, writer->raw,
                                    header.raw_bytes, COMPRESSION_LEVEL);
    bool smaller = !ZSTD_isError(size) && size < header.raw_bytes;
    if (smaller) {
        header.encoding = VGT_ENCODING_ZSTD;
        header.stored_bytes = size;
    }
    write_chunk(writer, header, smaller ? compressed : writer->raw);
}

static void flush(TraceWriter *writer)
{
    uint32_t size = writer->size;
    if (size == 0)
        return;
    VgtChunkHeader header = {.section = writer->section,
                             .encoding = VGT_ENCODING_RAW,
                             .stored_bytes = size,
                             .raw_bytes = size,
                             .stream = writer->stream,
                             .sequence = writer->sequence++};
    XXH3_128bits_update(writer->hash, &header, sizeof header);
    XXH3_128bits_update(writer->hash, writer->raw, size);
    if (writer->out)
        compress_and_write(writer, header);
    writer->size = 0;
    writer->codec = (VgtCodec){0};
}

void trace_writer_start_stream(TraceWriter *writer, uint64_t name)
{
    flush(writer);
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

TraceDigest trace_writer_finish(TraceWriter *writer)
{
    flush(writer);
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits_digest(writer->hash));
    TraceDigest digest;
    memcpy(digest.bytes, hash.digest, sizeof digest.bytes);
    if (writer->out) {
        VgtChunkHeader end = {.section = VGT_SECTION_END,
                              .stored_bytes = sizeof digest,
                              .raw_bytes = sizeof digest,
                              .sequence = writer->chunk_count};
        write_chunk(writer, end, &digest);
    }
    ZSTD_freeCCtx(writer->compressor);
    XXH3_freeState(writer->hash);
    g_free(writer->raw);
    g_free(writer);
    return digest;
}
