#include "rules/library_file.h"

#include <inttypes.h>

#include "model/printable.h"
#include "output/xml.h"
#include "rules/xml_file.h"

static const char *const sites_keys[DIMENSION_COUNT] = {"allocs-sites", "locks-sites",
                                                        "syscalls-sites", "unknown-sites"};
static const char *const direct_keys[DIMENSION_COUNT] = {"returns-block", "is-lock", "is-syscall",
                                                         "is-unknown"};

DescribedLibrary *described_library_new(const char *name, const char *build_id)
{
    DescribedLibrary *library = g_new(DescribedLibrary, 1);
    *library = (DescribedLibrary){g_strdup(name), build_id ? g_ascii_strdown(build_id, -1) : NULL,
                                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return library;
}

void described_library_add(DescribedLibrary *library, const char *symbol,
                           const DescribedFunction *entry)
{
    g_hash_table_insert(library->entries, g_strdup(symbol), g_memdup2(entry, sizeof *entry));
}

void described_library_free(DescribedLibrary *library)
{
    if (!library)
        return;
    g_free(library->name);
    g_free(library->build_id);
    g_hash_table_unref(library->entries);
    g_free(library);
}

static uint64_t read_number(const XmlElement *element, const char *key)
{
    const char *text = xml_attribute(element, key);
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static bool read_flag(const XmlElement *element, const char *key)
{
    const char *text = xml_attribute(element, key);
    return text && (g_str_equal(text, "true") || g_str_equal(text, "1"));
}

static DescribedFunction read_entry(const XmlElement *element)
{
    DescribedFunction entry = {.fails = read_flag(element, "fails")};
    for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        uint64_t count = read_number(element, dimension_name(dimension));
        guint sites = read_number(element, sites_keys[dimension]);
        /* A file that was typed may give only one of the two. */
        entry.of[dimension] = (Amount){count ? count : sites, MAX(sites, count > 0),
                                       read_flag(element, direct_keys[dimension])};
    }
    return entry;
}

DescribedLibrary *library_file_read(const char *path, GError **error)
{
    g_autoptr(XmlFile) file = xml_file_read(path, SCHEMA_SIGNATURES, error);
    if (!file)
        return NULL;
    DescribedLibrary *library = described_library_new(xml_attribute(&file->root, "library"),
                                                      xml_attribute(&file->root, "build-id"));
    for (guint i = 0; i < file->elements->len; i++) {
        DescribedFunction entry = read_entry(XML_ELEMENT(file, i));
        described_library_add(library, xml_attribute(XML_ELEMENT(file, i), "symbol"), &entry);
    }
    return library;
}

static void write_text(xmlTextWriter *writer, const char *key, const char *bytes)
{
    g_autofree char *text = printable_string(bytes);
    xmlTextWriterWriteAttribute(writer, BAD_CAST key, BAD_CAST text);
}

static void write_number(xmlTextWriter *writer, const char *key, uint64_t number)
{
    if (number)
        xmlTextWriterWriteFormatAttribute(writer, BAD_CAST key, "%" PRIu64, number);
}

static void write_entry(xmlTextWriter *writer, const char *symbol, const DescribedFunction *entry)
{
    xmlTextWriterStartElement(writer, BAD_CAST "function");
    write_text(writer, "symbol", symbol);
    for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        write_number(writer, dimension_name(dimension), entry->of[dimension].count);
        write_number(writer, sites_keys[dimension], entry->of[dimension].sites);
        if (entry->of[dimension].is_direct)
            write_text(writer, direct_keys[dimension], "true");
    }
    if (entry->fails)
        write_text(writer, "fails", "true");
    xmlTextWriterEndElement(writer);
}

void library_file_write(const DescribedLibrary *library, FILE *out)
{
    xmlTextWriter *writer = xml_start(out);
    xmlTextWriterStartElement(writer, BAD_CAST "signatures");
    write_number(writer, "version", XML_FILE_VERSION);
    write_text(writer, "library", library->name);
    if (library->build_id)
        write_text(writer, "build-id", library->build_id);
    g_autoptr(GList) symbols =
        g_list_sort(g_hash_table_get_keys(library->entries), (GCompareFunc)g_strcmp0);
    for (const GList *symbol = symbols; symbol; symbol = symbol->next)
        write_entry(writer, symbol->data, g_hash_table_lookup(library->entries, symbol->data));
    xml_finish(writer);
}
