#include "page/part.h"

#include "output/varint.h"
#include <zlib.h>

enum {
    /* Higher levels take several times as long, for a few percent. */
    COMPRESSION_LEVEL = 4
};

void series_add(Series *series, uint64_t number)
{
    if (!series->bytes)
        series->bytes = g_string_new(NULL);
    uint64_t code =
        number >= series->last ? 2 * (number - series->last) : 2 * (series->last - number) - 1;
    append_varint(series->bytes, code);
    series->last = number;
    series->count++;
}

static guint count_metrics(void)
{
    guint count = 0;
    while (metrics[count].name)
        count++;
    return count;
}

guint cost_series_add(CostSeries *series, const VgtCosts *costs)
{
    if (!series->by_metric)
        series->by_metric = g_new0(Series, count_metrics());
    for (guint i = 0; metrics[i].name; i++)
        series_add(&series->by_metric[i], metric_value(&metrics[i], costs));
    return series->count++;
}

guint strings_index(Strings *strings, const char *text)
{
    if (!strings->list)
        *strings = (Strings){g_hash_table_new(g_str_hash, g_str_equal), json_array()};
    gpointer index;
    if (!g_hash_table_lookup_extended(strings->indexes, text, NULL, &index)) {
        json_t *copy = json_string(text);
        index = GSIZE_TO_POINTER(json_array_size(strings->list));
        json_array_append_new(strings->list, copy);
        g_hash_table_insert(strings->indexes, (gpointer)json_string_value(copy), index);
    }
    return GPOINTER_TO_UINT(index);
}

json_t *strings_take(Strings *strings)
{
    json_t *list = strings->list ? strings->list : json_array();
    g_clear_pointer(&strings->indexes, g_hash_table_unref);
    strings->list = NULL;
    return list;
}

static void series_clear(Series *series)
{
    if (series->bytes)
        g_string_free(series->bytes, TRUE);
    *series = (Series){0};
}

json_t *part_take_series(PagePart *part, Series *series)
{
    if (!part->series_bytes)
        part->series_bytes = g_string_new(NULL);
    json_t *reference = json_pack("{s:[II]}", "series", (json_int_t)part->series_bytes->len,
                                  (json_int_t)series->count);
    if (series->bytes)
        g_string_append_len(part->series_bytes, series->bytes->str, (gssize)series->bytes->len);
    series_clear(series);
    return reference;
}

json_t *part_take_named_series(PagePart *part, const NamedSeries *list)
{
    json_t *json = json_object();
    for (; list->key; list++)
        json_object_set_new(json, list->key, part_take_series(part, list->series));
    return json;
}

static bool is_all_zero(const Series *series)
{
    for (size_t i = 0; i < series->bytes->len; i++)
        if (series->bytes->str[i])
            return false;
    return true;
}

json_t *part_take_costs(PagePart *part, CostSeries *series)
{
    json_t *by_name = json_object();
    for (guint i = 0; series->count && metrics[i].name; i++) {
        Series *one = &series->by_metric[i];
        if (!is_all_zero(one))
            json_object_set_new(by_name, metrics[i].name, part_take_series(part, one));
        series_clear(one);
    }
    g_free(series->by_metric);
    *series = (CostSeries){0};
    return by_name;
}

static int append_json(const char *text, size_t size, void *plain)
{
    g_string_append_len(plain, text, (gssize)size);
    return 0;
}

void part_write(PagePart *part, const char *name, json_t *content, FILE *out)
{
    g_assert(content);
    g_autoptr(GString) plain = g_string_new(NULL);
    json_dump_callback(content, append_json, plain, JSON_COMPACT);
    json_decref(content);
    g_string_append_c(plain, '\0');
    g_autoptr(GString) series_bytes = g_steal_pointer(&part->series_bytes);
    if (series_bytes)
        g_string_append_len(plain, series_bytes->str, (gssize)series_bytes->len);

    uLongf size = compressBound(plain->len);
    g_autoptr(GByteArray) packed = g_byte_array_set_size(g_byte_array_new(), size);
    if (compress2(packed->data, &size, (const Bytef *)plain->str, plain->len, COMPRESSION_LEVEL) !=
        Z_OK)
        g_error("out of memory");
    g_autofree char *encoded = g_base64_encode(packed->data, size);
    fprintf(out, "<script type=\"application/octet-stream\" id=\"part-%s\">%s</script>\n", name,
            encoded);
}
