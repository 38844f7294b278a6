#include "trace/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/id_map.h"
#include "trace/limits.h"

enum {
    END_CHUNK_BYTES = sizeof(VgtChunkHeader) + sizeof(TraceDigest),
    /* Each false start while searching costs a checksum, so their total size is bounded. */
    MAX_SEARCH_PASSES = 8
};

typedef struct {
    GArray *sections[VGT_SECTION_END];
    uint64_t next_sequence;
    bool ended;
} StreamChunks;

struct TraceFile {
    GBytes *content;
    const uint8_t *start, *end;
    GHashTable *streams; /* name to StreamChunks */
    GArray *stream_names;
    bool sealed, torn, has_end;
    TraceDigests *digests;
};

typedef enum {
    CHUNK_GOOD,
    CHUNK_PAST_END,
    CHUNK_BAD_HEADER,
    CHUNK_BAD_CHECKSUM
} ChunkState;

static bool header_is_plausible(const VgtChunkHeader *header)
{
    return memcmp(header->magic, VGT_CHUNK_MAGIC, sizeof header->magic) == 0 &&
           header->section <= VGT_SECTION_END && header->encoding <= VGT_ENCODING_ZSTD &&

           (header->encoding != VGT_ENCODING_RAW || header->raw_bytes == header->stored_bytes) &&
           (header->section != VGT_SECTION_END || header->stored_bytes == sizeof(TraceDigest));
}

static ChunkState read_chunk(const TraceFile *file, const uint8_t *at, TraceChunk *chunk)
{
    if ((size_t)(file->end - at) < sizeof chunk->header)
        return CHUNK_PAST_END;
    memcpy(&chunk->header, at, sizeof chunk->header);
    chunk->payload = at + sizeof chunk->header;
    if (!header_is_plausible(&chunk->header))
        return CHUNK_BAD_HEADER;
    if (chunk->header.stored_bytes > (size_t)(file->end - chunk->payload))
        return CHUNK_PAST_END;
    bool holds = vgt_chunk_checksum(&chunk->header, chunk->payload) == chunk->header.checksum;
    return holds ? CHUNK_GOOD : CHUNK_BAD_CHECKSUM;
}

static void free_stream_chunks(gpointer data)
{
    StreamChunks *stream = data;
    for (int section = 0; section < VGT_SECTION_END; section++)
        g_array_unref(stream->sections[section]);
    g_free(stream);
}

static StreamChunks *add_stream(TraceFile *file, uint64_t name)
{
    StreamChunks *stream = g_new0(StreamChunks, 1);
    for (int section = 0; section < VGT_SECTION_END; section++)
        stream->sections[section] = g_array_new(FALSE, FALSE, sizeof(TraceChunk));
    g_hash_table_insert(file->streams, GSIZE_TO_POINTER(name), stream);
    return stream;
}

/* False if the chunk does not follow on from its stream's last. */
static bool add_chunk(TraceFile *file, const TraceChunk *chunk)
{
    StreamChunks *stream =
        g_hash_table_lookup(file->streams, GSIZE_TO_POINTER(chunk->header.stream));
    if (!stream) {
        if (chunk->header.sequence != 0 || chunk->header.section != VGT_SECTION_PROFILE)
            return false;
        stream = add_stream(file, chunk->header.stream);
    }
    stream->ended |= chunk->header.sequence != stream->next_sequence++;
    if (!stream->ended)
        g_array_append_vals(stream->sections[chunk->header.section], chunk, 1);
    return !stream->ended;
}

static bool index_streams(TraceFile *file, const uint8_t *at, GError **error)
{
    size_t wasted_bytes = 0;
    size_t allowance = MAX_SEARCH_PASSES * ((size_t)(file->end - at) + VGT_MAX_CHUNK_BYTES);
    while (at && at < file->end) {
        TraceChunk chunk;
        ChunkState state = read_chunk(file, at, &chunk);
        if (state == CHUNK_GOOD && chunk.header.section != VGT_SECTION_END) {
            if (!chunk_check_limits(&chunk.header, error))
                return false;
            file->torn |= !add_chunk(file, &chunk);
            at = chunk.payload + chunk.header.stored_bytes;
            continue;
        }
        file->torn = true;
        if (state == CHUNK_BAD_CHECKSUM)
            wasted_bytes += chunk.header.stored_bytes;
        if (wasted_bytes > allowance)
            return set_corrupt_error(error, "too many of its chunks are torn");
        at = memmem(at + 1, file->end - at - 1, VGT_CHUNK_MAGIC, sizeof chunk.header.magic);
    }
    return true;
}

/* Tells a damaged length, which also points past the end, from a file that lost its tail. */
static bool ends_with_end_chunk(const TraceFile *file)
{
    TraceChunk chunk;
    return file->end - file->start >= END_CHUNK_BYTES &&
           read_chunk(file, file->end - END_CHUNK_BYTES, &chunk) == CHUNK_GOOD &&
           chunk.header.section == VGT_SECTION_END && chunk.header.stream == TRACE_WHOLE_RUN;
}

static bool index_sealed(TraceFile *file, const uint8_t *at, GError **error)
{
    for (uint64_t count = 0;; count++) {
        TraceChunk chunk;
        ChunkState state = read_chunk(file, at, &chunk);
        if (state == CHUNK_PAST_END && !ends_with_end_chunk(file)) {
            file->torn = true;
            return true;
        }
        if (state != CHUNK_GOOD)
            return set_corrupt_error(error, "the chunk at byte %td is damaged", at - file->start);
        if (!chunk_check_limits(&chunk.header, error))
            return false;
        at = chunk.payload + chunk.header.stored_bytes;
        bool is_end = chunk.header.section == VGT_SECTION_END;
        if (is_end ? chunk.header.sequence != count : !add_chunk(file, &chunk))
            break;
        if (is_end && chunk.header.stream == TRACE_WHOLE_RUN) {
            file->digests->run = *(const TraceDigest *)chunk.payload;
            file->has_end = true;
            return at == file->end || set_corrupt_error(error, "other data follows its end");
        }
        if (is_end)
            trace_digests_set(file->digests, chunk.header.stream,
                              (const TraceDigest *)chunk.payload);
    }
    return set_corrupt_error(error, "a chunk is missing or out of order");
}

static bool index_file(TraceFile *file, size_t size, GError **error)
{
    VgtFileHeader header;
    if (size == 0)
        return set_error(error, "the file is empty");
    if (memcmp(file->start, VGT_FILE_MAGIC, MIN(size, sizeof header.magic)) != 0)
        return set_error(error, "not a vgtimeline trace");
    if (size < sizeof header)
        return set_error(error, "the trace is cut short inside its header");
    memcpy(&header, file->start, sizeof header);
    if (header.version > VGT_FORMAT_VERSION)
        return set_error(error,
                         "the trace has format version %u and needs a newer vgt; this one reads %d",
                         header.version, VGT_FORMAT_VERSION);
    file->sealed = header.state == VGT_FILE_SEALED;
    if (header.version == 0 || (!file->sealed && header.state != VGT_FILE_STREAMS))
        return set_corrupt_error(error, "its header is damaged");
    file->end = file->start + size;
    const uint8_t *chunks = file->start + sizeof header;
    return file->sealed ? index_sealed(file, chunks, error) : index_streams(file, chunks, error);
}

TraceFile *trace_file_new(GBytes *content, GError **error)
{
    TraceFile *file = g_new0(TraceFile, 1);
    size_t size;
    file->content = g_bytes_ref(content);
    file->start = g_bytes_get_data(content, &size);
    file->streams = g_hash_table_new_full(NULL, NULL, NULL, free_stream_chunks);
    file->digests = trace_digests_new();
    add_stream(file, TRACE_WHOLE_RUN);
    if (!index_file(file, size, error)) {
        trace_file_free(file);
        return NULL;
    }
    file->stream_names = g_array_remove_index(sorted_integer_keys(file->streams), 0);
    return file;
}

TraceFile *trace_file_open_descriptor(int descriptor, GError **error)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode)) {
        set_error(error, S_ISDIR(status.st_mode) ? "a folder, not a trace" : "not a regular file");
        return NULL;
    }
    g_autoptr(GMappedFile) mapping = g_mapped_file_new_from_fd(descriptor, FALSE, error);
    if (!mapping)
        return NULL;
    g_autoptr(GBytes) content = g_mapped_file_get_bytes(mapping);
    return trace_file_new(content, error);
}

TraceFile *trace_file_open(const char *path, GError **error)
{
    /* Without O_NONBLOCK, a named pipe would hang here rather than be refused. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        set_errno_error(error, "cannot open");
        return NULL;
    }
    TraceFile *file = trace_file_open_descriptor(descriptor, error);
    close(descriptor);
    return file;
}

void trace_file_free(TraceFile *file)
{
    if (!file)
        return;
    if (file->stream_names)
        g_array_unref(file->stream_names);
    trace_digests_unref(file->digests);
    g_hash_table_unref(file->streams);
    g_bytes_unref(file->content);
    g_free(file);
}

bool trace_file_is_sealed(const TraceFile *file)
{
    return file->sealed;
}

TraceDigests *trace_file_stored_digests(const TraceFile *file)
{
    return file->has_end ? file->digests : NULL;
}

bool trace_file_is_torn(const TraceFile *file)
{
    return file->torn;
}

const GArray *trace_file_streams(const TraceFile *file)
{
    return file->stream_names;
}

const GArray *trace_file_chunks(const TraceFile *file, uint64_t stream, VgtSection section)
{
    const StreamChunks *chunks = g_hash_table_lookup(file->streams, GSIZE_TO_POINTER(stream));
    return chunks ? chunks->sections[section] : NULL;
}
