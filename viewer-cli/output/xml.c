/* Each key is an element, and each member of a list is an <item>. */
#include "output/xml.h"

#include "output/data_walk.h"
#include "output/render.h"

static const xmlChar *element_name(const char *key)
{
    return (const xmlChar *)(key ? key : "item");
}

static void open_nest(void *writer, const char *key, Nest nest G_GNUC_UNUSED)
{
    xmlTextWriterStartElement(writer, element_name(key));
}

static void close_nest(void *writer, Nest nest G_GNUC_UNUSED)
{
    xmlTextWriterEndElement(writer);
}

static void write_value(void *writer, const char *key, const Value *value)
{
    char buffer[G_ASCII_DTOSTR_BUF_SIZE];
    const char *text = value->type == VALUE_TEXT ? value->text : data_literal(value, buffer);
    xmlTextWriterWriteElement(writer, element_name(key), (const xmlChar *)text);
}

/* Claims success, or libxml2 would print a message of its own beside the subcommand's. */
static int write_bytes(void *out, const char *bytes, int size)
{
    fwrite(bytes, 1, size, out);
    return size;
}

xmlTextWriter *xml_start(FILE *out)
{
    xmlTextWriter *writer = xmlNewTextWriter(xmlOutputBufferCreateIO(write_bytes, NULL, out, NULL));
    if (!writer)
        g_error("out of memory");
    xmlTextWriterSetIndent(writer, 1);
    xmlTextWriterStartDocument(writer, NULL, "UTF-8", NULL);
    return writer;
}

void xml_finish(xmlTextWriter *writer)
{
    xmlTextWriterEndDocument(writer);
    xmlFreeTextWriter(writer);
}

void render_xml(const Document *document, const TextStyle *style G_GNUC_UNUSED, FILE *out)
{
    static const DataSyntax syntax = {open_nest, close_nest, write_value};
    xmlTextWriter *writer = xml_start(out);
    data_walk(document, &syntax, writer, out);
    xml_finish(writer);
}
