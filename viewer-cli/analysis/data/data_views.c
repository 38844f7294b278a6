#include "analysis/data/data_views.h"

#include "model/printable.h"
#include "output/fit.h"

Document *data_document_new(const char *view, const Model *model, const DataProfile *profile)
{
    Document *document = view_document_new(view, model);
    if (profile->lost_images)
        document_remark(document, REMARK_NOTICE,
                        "%u program%s did not end, so %s data accesses are in none of the figures.",
                        profile->lost_images, plural(profile->lost_images),
                        profile->lost_images == 1 ? "its" : "their");
    if (model->partly_unseen >> VGT_ALLOCS & 1)
        document_remark(document, REMARK_NOTICE,
                        "An allocator could not be seen, so its blocks count as the mappings that "
                        "hold them, and blocks that reuse an address are taken for one.");
    return document;
}

char *data_part_brief(const DataObject *object, const char *field)
{
    if (object->kind == VGT_DATA_FRAME && *field)
        return g_strdup(field);
    if (object->kind == VGT_DATA_HEAP)
        return g_strconcat(object->type ?: "block", field, NULL);
    return g_strconcat(object->name, field, NULL);
}

char *data_part_in_prose(const DataObject *object, const char *field)
{
    g_autofree char *part = data_part_brief(object, field);
    return drop_templates(part, 0);
}

/* A heap object's line or, without one, the address of its call, as its own name has that. */
static char *site_text(const DataObject *object)
{
    if (object->site.location)
        return location_text(object->site.location);
    const char *from = strstr(object->name, " from ");
    return g_strdup(from ? from + strlen(" from ") : "the heap");
}

char *data_part_name(const DataObject *object, const char *field)
{
    if (object->kind != VGT_DATA_HEAP)
        return data_part_brief(object, field);
    g_autofree char *site = site_text(object);
    g_autofree char *part = data_part_brief(object, field);
    return g_strdup_printf("%s from %s", part, site);
}

void add_data_object_columns(Table *table)
{
    table_add_column(table, "storage", NULL, COLUMN_WORDS);
    table_add_column(table, "type", NULL, COLUMN_WORDS);
    table_add_column(table, "object_bytes", NULL, 0);
    table_add_column(table, "blocks", NULL, 0);
    table_add_column(table, "binary", NULL, COLUMN_WORDS);
}

void add_data_object(Table *table, const DataObject *object)
{
    table_add(table, text_value(data_kind_name(object->kind)));
    table_add(table, text_value(object->type));
    table_add(table, object->bytes ? COUNT_VALUE(object->bytes) : NO_VALUE);
    table_add(table, object->count ? COUNT_VALUE(object->count) : NO_VALUE);
    table_add(table, text_value(object->file ? object->file->name : NULL));
}

void add_code_columns(Table *table)
{
    table_add_column(table, "function", NULL, COLUMN_WORDS);
    table_add_column(table, "file", NULL, COLUMN_WORDS);
    table_add_column(table, "line", NULL, 0);
    table_add_column(table, NULL, "code", COLUMN_WORDS | COLUMN_ELASTIC);
}

void add_code(Table *table, CodePlace place)
{
    g_autofree char *text = code_place_text(place);
    table_add(table, text_value(place.function ? function_name(place.function) : NULL));
    add_file_and_line(table, place.location);
    table_add(table, text_value(text));
}

bool code_places_equal(CodePlace a, CodePlace b)
{
    if (!a.location || !b.location)
        return a.function == b.function && a.location == b.location;
    return a.function == b.function && a.location->file == b.location->file &&
           a.location->line == b.location->line;
}

char *code_place_in_prose(CodePlace place)
{
    g_autofree char *name = function_in_prose(place.function);
    g_autofree char *line = place.location ? location_text(place.location) : NULL;
    return line ? g_strdup_printf("%s (%s)", name, line) : g_steal_pointer(&name);
}

bool data_name_matches(const DataObject *object, const char *name, const char *pattern)
{
    if (g_str_equal(name, pattern) || !g_strcmp0(object->type, pattern))
        return true;
    g_autofree char *site = site_text(object);
    return object->site.function && (g_str_equal(site, pattern) ||
                                     g_str_equal(function_name(object->site.function), pattern));
}

bool no_such_data_object(const char *pattern, GError **error)
{
    g_autofree char *shown = printable_string(pattern);
    return set_error(
        error,
        "this view has no object '%s'; give a variable, or for heap blocks their type, "
        "allocating function or FILE:LINE",
        shown);
}
