/* Jansson spells the strings. It can only write a whole tree, and has no unsigned integers, so the
 * brackets and numbers are written here. Each row takes one line. */
#include <jansson.h>

#include "output/data_walk.h"
#include "output/render.h"

enum {
    DEEPEST_OWN_LINE = 2
};

typedef struct {
    FILE *out;
    int depth;
    bool is_empty; /* the innermost open record or list */
} JsonWriter;

static void start_item(JsonWriter *json, const char *key)
{
    if (json->depth == 0)
        return;
    if (!json->is_empty)
        fputc_unlocked(',', json->out);
    if (json->depth <= DEEPEST_OWN_LINE)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    else if (!json->is_empty)
        fputc_unlocked(' ', json->out);
    if (key) {
        fputc_unlocked('"', json->out);
        fputs_unlocked(key, json->out);
        fputs_unlocked("\": ", json->out);
    }
    json->is_empty = false;
}

static void open_nest(void *writer, const char *key, Nest nest)
{
    JsonWriter *json = writer;
    start_item(json, key);
    fputc_unlocked(nest == NEST_LIST ? '[' : '{', json->out);
    json->depth++;
    json->is_empty = true;
}

static void close_nest(void *writer, Nest nest)
{
    JsonWriter *json = writer;
    if (json->depth-- <= DEEPEST_OWN_LINE && !json->is_empty)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    fputc_unlocked(nest == NEST_LIST ? ']' : '}', json->out);
    json->is_empty = false;
}

static void write_value(void *writer, const char *key, const Value *value)
{
    JsonWriter *json = writer;
    start_item(json, key);
    if (value->type == VALUE_TEXT) {
        json_t *string = json_string(value->text);
        g_assert(string);
        json_dumpf(string, json->out, JSON_ENCODE_ANY);
        json_decref(string);
    } else {
        char buffer[G_ASCII_DTOSTR_BUF_SIZE];
        fputs_unlocked(data_literal(value, buffer), json->out);
    }
}

void render_json(const Document *document, const TextStyle *style G_GNUC_UNUSED, FILE *out)
{
    static const DataSyntax syntax = {open_nest, close_nest, write_value};
    JsonWriter json = {.out = out};
    data_walk(document, &syntax, &json, out);
    fputc('\n', out);
}
