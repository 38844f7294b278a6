#include "core/writer.h"

#include "core/containers.h"

enum {
    CHUNK_BYTES = 256 << 10
};

typedef struct {
    uint8_t *bytes; /* room for the header, then records */
    size_t capacity, record_bytes;
    VgtCodec codec;
} Buffer;

WrittenMark writer_generation;

static Buffer buffers[VGT_SECTION_END];
static uint64_t current_stream, next_sequence;

static void empty(Buffer *buffer)
{
    buffer->record_bytes = 0;
    buffer->codec = (VgtCodec){0};
}

void writer_start(uint64_t stream)
{
    current_stream = stream;
    next_sequence = 0;
    if (!++writer_generation)
        host_give_up("processes are nested too deeply");
    for (VgtSection section = 0; section < VGT_SECTION_END; section++)
        empty(&buffers[section]);
}

static void flush_section(VgtSection section)
{
    Buffer *buffer = &buffers[section];
    if (!buffer->record_bytes)
        return;
    VgtChunkHeader *header = (VgtChunkHeader *)buffer->bytes;
    *header = (VgtChunkHeader){.magic = VGT_CHUNK_MAGIC,
                               .section = section,
                               .encoding = VGT_ENCODING_RAW,
                               .stored_bytes = (uint32_t)buffer->record_bytes,
                               .raw_bytes = (uint32_t)buffer->record_bytes,
                               .stream = current_stream,
                               .sequence = next_sequence++};
    header->checksum = vgt_chunk_checksum(header, header + 1);
    host_write_chunk(header, sizeof *header + buffer->record_bytes);
    empty(buffer);
}

void writer_flush(void)
{
    /* The profile goes first, because the others use its definitions. The timeline goes last, so
     * that a stream which has its last event lacks nothing. */
    for (VgtSection section = 0; section < VGT_SECTION_END; section++)
        if (section != VGT_SECTION_TIMELINE)
            flush_section(section);
    flush_section(VGT_SECTION_TIMELINE);
}

void writer_put(const VgtRecord *record)
{
    Buffer *buffer = &buffers[vgt_record_section(record->kind)];
    size_t bound = vgt_record_bound(record);
    if (UNLIKELY(sizeof(VgtChunkHeader) + buffer->record_bytes + bound > buffer->capacity)) {
        writer_flush();
        buffer->bytes =
            array_reserve(buffer->bytes, &buffer->capacity,
                          sizeof(VgtChunkHeader) + (bound > CHUNK_BYTES ? bound : CHUNK_BYTES), 1);
    }
    uint8_t *records = buffer->bytes + sizeof(VgtChunkHeader);
    uint8_t *end = vgt_record_encode(&buffer->codec, record, records + buffer->record_bytes);
    buffer->record_bytes = (size_t)(end - records);
}
