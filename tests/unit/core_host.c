#include "core_host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/stacks.h"

enum {
    PROGRAM_BIAS = 1 << 30
};

OpenRegions test_regions;
size_t test_live_blocks;
unsigned test_handlers_left[2];

/* Precedes each block, because the recorder's allocator relies on being told the right size. */
typedef union {
    size_t bytes;
    max_align_t alignment;
} BlockHeader;

typedef struct Chunk {
    struct Chunk *next;
    VgtChunkHeader header;
    uint8_t payload[];
} Chunk;

static Chunk *unread, **unread_end = &unread;
static uint64_t stream, sequence;

void *host_alloc_for_good(size_t bytes)
{
    void *block = calloc(1, bytes);
    if (!block)
        host_give_up("out of memory");
    return block;
}

void *host_alloc(size_t bytes)
{
    BlockHeader *header = host_alloc_for_good(sizeof *header + bytes);
    header->bytes = bytes;
    test_live_blocks++;
    return header + 1;
}

void host_free(void *block, size_t bytes)
{
    if (!block)
        return;
    BlockHeader *header = (BlockHeader *)block - 1;
    assert_int_equal(header->bytes, bytes);
    test_live_blocks--;
    free(header);
}

void host_sort(void *elements, size_t count, size_t element_bytes,
               int (*compare)(const void *, const void *))
{
    qsort(elements, count, element_bytes, compare);
}

void host_give_up(const char *reason)
{
    fprintf(stderr, "the core gave up: %s\n", reason);
    abort();
}

void host_handler_left(unsigned signal, bool returned)
{
    assert_int_not_equal(signal, 0);
    test_handlers_left[returned]++;
}

void host_watched_entry(Function *function, uint64_t target)
{
    assert_true(function->watched && function_holds(function, target));
}

void host_path_gained(Path *path, uint64_t calls, const VgtCosts *costs)
{
    regions_gain(&test_regions, path, calls, costs);
}

Function *test_function(uint64_t index)
{
    static Object *program;
    static Function *functions[TEST_FUNCTIONS];
    if (index >= TEST_FUNCTIONS)
        host_give_up("no function lies there");
    if (!program)
        program = code_add_object((Object){.kind = VGT_OBJECT_PROGRAM, .bias = PROGRAM_BIAS});
    if (!functions[index])
        functions[index] = code_add_function(
            (Function){.address = PROGRAM_BIAS + index * TEST_FUNCTION_BYTES,
                       .mapped_bytes = TEST_FUNCTION_BYTES,
                       .kind = index == TEST_PLT ? VGT_FUNCTION_PLT : VGT_FUNCTION_NAMED,
                       .object = program,
                       .offset = index * TEST_FUNCTION_BYTES,
                       .size = TEST_FUNCTION_BYTES});
    return functions[index];
}

Function *host_function_at(uint64_t address)
{
    return test_function((address - PROGRAM_BIAS) / TEST_FUNCTION_BYTES);
}

void test_start_stream(void)
{
    sequence = 0;
    writer_start(++stream);
}

void host_write_chunk(const void *chunk, size_t bytes)
{
    const VgtChunkHeader *header = chunk;
    assert_memory_equal(header->magic, VGT_CHUNK_MAGIC, sizeof header->magic);
    assert_int_equal(sizeof *header + header->stored_bytes, bytes);
    assert_int_equal(header->stream, stream);
    assert_int_equal(header->sequence, sequence++);
    assert_int_equal(header->checksum, vgt_chunk_checksum(header, header + 1));

    Chunk *copy = host_alloc_for_good(sizeof *copy + header->stored_bytes);
    copy->header = *header;
    memcpy(copy->payload, header + 1, header->stored_bytes);
    *unread_end = copy;
    unread_end = &copy->next;
}

void test_read_records(void (*visit)(const VgtRecord *record))
{
    writer_flush();
    for (Chunk *chunk; (chunk = unread); free(chunk)) {
        VgtCodec codec = {0};
        VgtRecord record;
        const uint8_t *at = chunk->payload, *end = at + chunk->header.stored_bytes;
        while (at != end) {
            at = vgt_record_decode(&codec, at, end, &record);
            assert_non_null(at);
            assert_int_equal(vgt_record_section(record.kind), chunk->header.section);
            visit(&record);
        }
        unread = chunk->next;
    }
    unread_end = &unread;
}
