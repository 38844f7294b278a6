/* pprof's profile.proto, gzipped. A protocol buffer's fields may come in any order, so samples are
 * written as the walk finds them, and the tables that they refer to follow. */
#define ZLIB_CONST
#include <zlib.h>

#include "export/common.h"
#include "export/stacks.h"
#include "output/varint.h"

/* Field numbers. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
    VALUE_TYPE_NAME = 1,
    VALUE_TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5
};

enum {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2,
    WIRE_TYPE_BITS = 3,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    DEFLATE_MEMORY_LEVEL = 8,
    BLOCK_BYTES = 1 << 16
};

typedef struct {
    const Export *job;
    const Metric **metrics;
    FrameTable frames;
    GString *profile, *message, *part; /* each is filled, and then becomes a field of the former */
    uint64_t string_count;
    z_stream gzip;
} Writer;

static void append_number(GString *out, unsigned field, uint64_t value)
{
    append_varint(out, field << WIRE_TYPE_BITS | WIRE_VARINT);
    append_varint(out, value);
}

static void append_bytes(GString *out, unsigned field, const char *bytes, size_t size)
{
    append_varint(out, field << WIRE_TYPE_BITS | WIRE_BYTES);
    append_varint(out, size);
    g_string_append_len(out, bytes, size);
}

static void move_into(GString *out, unsigned field, GString *content)
{
    append_bytes(out, field, content->str, content->len);
    g_string_truncate(content, 0);
}

static void compress_profile(Writer *writer, int flush)
{
    z_stream *gzip = &writer->gzip;
    gzip->next_in = (const Bytef *)writer->profile->str;
    gzip->avail_in = writer->profile->len;
    do {
        Bytef block[BLOCK_BYTES];
        gzip->next_out = block;
        gzip->avail_out = sizeof block;
        deflate(gzip, flush);
        fwrite(block, 1, sizeof block - gzip->avail_out, writer->job->out);
    } while (gzip->avail_out == 0);
    g_string_truncate(writer->profile, 0);
}

static void end_message(Writer *writer, unsigned field)
{
    move_into(writer->profile, field, writer->message);
    if (writer->profile->len >= BLOCK_BYTES)
        compress_profile(writer, Z_NO_FLUSH);
}

/* Returns its place in the table of strings. */
static uint64_t add_string(Writer *writer, const char *text)
{
    append_bytes(writer->profile, PROFILE_STRING, text, strlen(text));
    return writer->string_count++;
}

static void append_text(Writer *writer, GString *out, unsigned field, const char *text)
{
    append_number(out, field, add_string(writer, text));
}

static void write_head(Writer *writer)
{
    add_string(writer, "");
    for (const Metric **metric = writer->metrics; *metric; metric++) {
        append_text(writer, writer->message, VALUE_TYPE_NAME, (*metric)->name);
        append_text(writer, writer->message, VALUE_TYPE_UNIT, unit_of(*metric, "count"));
        end_message(writer, PROFILE_SAMPLE_TYPE);
    }
    append_text(writer, writer->profile, PROFILE_DEFAULT_SAMPLE_TYPE, writer->metrics[0]->name);
    append_text(writer, writer->profile, PROFILE_COMMENT,
                selection_command(&writer->job->selection, writer->job->model));
}

static void write_sample(const Stack *stack, void *data)
{
    Writer *writer = data;
    for (guint i = stack->depth; i-- > 0;)
        append_varint(writer->part, 1 + frame_table_number(&writer->frames, stack->frames[i]));
    move_into(writer->message, SAMPLE_LOCATIONS, writer->part);
    append_varint(writer->part, stack->self);
    for (const Metric **metric = writer->metrics + 1; *metric; metric++)
        append_varint(writer->part, metric_value(*metric, &stack->costs));
    move_into(writer->message, SAMPLE_VALUES, writer->part);
    end_message(writer, PROFILE_SAMPLE);
}

static void write_mapping(Writer *writer, const Object *object)
{
    append_number(writer->message, MAPPING_ID, object->index + 1);
    append_text(writer, writer->message, MAPPING_FILE, object->file);
    append_text(writer, writer->message, MAPPING_BUILD_ID, object->build_id);
    /* Keeps pprof from looking for the file, to find names that are already here. */
    append_number(writer->message, MAPPING_HAS_FUNCTIONS, true);
    end_message(writer, PROFILE_MAPPING);
}

/* pprof takes the first mapping for the program. */
static void write_mappings(Writer *writer)
{
    const GPtrArray *objects = writer->job->model->symbols->objects;
    g_autofree bool *is_program = find_programs(writer->job->model, &writer->job->selection);
    for (int programs = true; programs >= false; programs--)
        for (guint i = 0; i < objects->len; i++)
            if (is_program[i] == programs && ((const Object *)objects->pdata[i])->build_id)
                write_mapping(writer, objects->pdata[i]);
}

/* A function, and the one location in it. */
static void write_frame(Writer *writer, uint64_t id, const Function *frame)
{
    const Location *definition = frame ? source_definition(writer->job->model, frame) : NULL;
    GString *message = writer->message;
    append_number(message, FUNCTION_ID, id);
    append_text(writer, message, FUNCTION_NAME, stack_frame_name(writer->job, frame));
    if (definition) {
        append_text(writer, message, FUNCTION_FILE, definition->file->path);
        append_number(message, FUNCTION_START_LINE, definition->line);
        append_number(writer->part, LINE_NUMBER, definition->line);
    }
    end_message(writer, PROFILE_FUNCTION);

    append_number(message, LOCATION_ID, id);
    if (frame && frame->object->build_id)
        append_number(message, LOCATION_MAPPING, frame->object->index + 1);
    append_number(writer->part, LINE_FUNCTION, id);
    move_into(message, LOCATION_LINE, writer->part);
    end_message(writer, PROFILE_LOCATION);
}

bool export_pprof(const Export *job, GError **error G_GNUC_UNUSED)
{
    g_autofree const Metric **chosen = export_metrics(job);
    g_autoptr(GString) profile = g_string_new(NULL), message = g_string_new(NULL),
                       part = g_string_new(NULL);
    Writer writer = {job, chosen, frame_table_new(job->model), profile, message, part, 0, {0}};
    if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, DEFLATE_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    write_head(&writer);
    stack_walk(job, true, write_sample, &writer);
    write_mappings(&writer);
    for (guint i = 0; i < writer.frames.frames->len; i++)
        write_frame(&writer, i + 1, writer.frames.frames->pdata[i]);
    compress_profile(&writer, Z_FINISH);
    deflateEnd(&writer.gzip);
    frame_table_clear(&writer.frames);
    return true;
}
