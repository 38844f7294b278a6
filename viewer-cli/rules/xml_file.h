/* Reads an XML file that is a flat list of elements with attributes, and checks it against one of
 * the schemas that are compiled in. Nothing is fetched, and entities cannot be declared. */
#ifndef VGT_RULES_XML_FILE_H
#define VGT_RULES_XML_FILE_H

#include "trace/error.h"

enum {
    XML_FILE_VERSION = 1 /* the newest, of either schema */
};

typedef enum {
    SCHEMA_RULES,
    SCHEMA_SIGNATURES
} Schema;

typedef struct {
    const char *name;
    const char *file; /* printable */
    guint line;
    const char **attributes; /* a name, then its value; ended by NULL */
} XmlElement;

typedef struct {
    XmlElement root;
    GArray *elements; /* the root's children */
    GStringChunk *text;
} XmlFile;

/* An error starts with the file's name and the line. */
XmlFile *xml_file_read(const char *path, Schema schema, GError **error);
XmlFile *xml_file_parse(const char *path, const char *bytes, size_t size, Schema schema,
                        GError **error);
void xml_file_free(XmlFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XmlFile, xml_file_free)

#define XML_ELEMENT(file, index) (&g_array_index((file)->elements, XmlElement, index))

/* Without white space around it, and not yet printable. NULL if it is absent. */
const char *xml_attribute(const XmlElement *element, const char *name);

/* Puts the element's file and line before the error. Returns false. */
bool blame_element(GError **error, const XmlElement *element);

#endif
