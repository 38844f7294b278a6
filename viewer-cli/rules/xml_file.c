#include "rules/xml_file.h"

#include <libxml/parser.h>
#include <libxml/xmlschemas.h>

#include "model/printable.h"

static const char rules_xsd[] = {
#include "viewer-cli/schemas/rules.xsd.inc"
};
static const char signatures_xsd[] = {
#include "viewer-cli/schemas/signatures.xsd.inc"
};

static const struct {
    const char *root, *text;
    int size;
} schemas[] = {
    [SCHEMA_RULES] = {"rules", rules_xsd, sizeof rules_xsd},
    [SCHEMA_SIGNATURES] = {"signatures", signatures_xsd, sizeof signatures_xsd},
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* The first fault, since those after it are often its echoes. */
typedef struct {
    char *message;
    long line;
} Fault;

static void note_fault(Fault *fault, long line, const char *message)
{
    if (!fault->message)
        *fault = (Fault){g_strstrip(g_strdelimit(g_strdup(message), "\n", ' ')), line};
}

static void note_error(void *fault, xmlError *error)
{
    if (error->level >= XML_ERR_ERROR && error->message)
        note_fault(fault, error->line, error->message);
}

static void refuse_entity(void *context, const xmlChar *name G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                          const xmlChar *public_id G_GNUC_UNUSED,
                          const xmlChar *system_id G_GNUC_UNUSED, xmlChar *content G_GNUC_UNUSED)
{
    xmlParserCtxt *parser = context;
    note_fault(parser->_private, parser->input->line,
               "entities cannot be declared here; write the text in place");
    xmlStopParser(parser);
}

static xmlDoc *parse(const char *bytes, size_t size, Fault *fault)
{
    if (size == 0 || size > G_MAXINT) {
        note_fault(fault, 1, size ? "the file is too large" : "the file is empty");
        return NULL;
    }
    xmlParserCtxt *parser = xmlNewParserCtxt();
    parser->_private = fault;
    parser->sax->entityDecl = refuse_entity;
    xmlDoc *tree = xmlCtxtReadMemory(parser, bytes, (int)size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_BIG_LINES);
    xmlFreeParserCtxt(parser);
    if (!tree)
        note_fault(fault, 1, "this is not XML");
    return tree;
}

/* Comes before the schema, which would blame a newer file's first new element. */
static void check_root(xmlNode *root, Schema schema, Fault *fault)
{
    xmlChar *version = xmlGetProp(root, BAD_CAST "version");
    g_autofree char *message = NULL;
    if (!xmlStrEqual(root->name, BAD_CAST schemas[schema].root))
        message = g_strdup_printf("the outermost element must be <%s>, not <%s>",
                                  schemas[schema].root, root->name);
    else if (version && g_ascii_strtoull((char *)version, NULL, 10) > XML_FILE_VERSION)
        message = g_strdup_printf("the file has version %s, but this vgt reads up to version %d",
                                  version, XML_FILE_VERSION);
    if (message)
        note_fault(fault, xmlGetLineNo(root), message);
    xmlFree(version);
}

static void validate(xmlDoc *tree, Schema schema, Fault *fault)
{
    xmlSchemaParserCtxt *parser =
        xmlSchemaNewMemParserCtxt(schemas[schema].text, schemas[schema].size);
    xmlSchema *compiled = xmlSchemaParse(parser);
    g_assert(compiled);
    xmlSchemaValidCtxt *validator = xmlSchemaNewValidCtxt(compiled);
    if (xmlSchemaValidateDoc(validator, tree) != 0)
        note_fault(fault, 1, "the file does not follow its schema");
    xmlSchemaFreeValidCtxt(validator);
    xmlSchemaFree(compiled);
    xmlSchemaFreeParserCtxt(parser);
}

static XmlElement copy_element(GStringChunk *text, const char *file, xmlNode *node)
{
    GPtrArray *attributes = g_ptr_array_new();
    for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        char *value = (char *)xmlNodeGetContent((xmlNode *)attribute);
        g_ptr_array_add(attributes, g_string_chunk_insert_const(text, (char *)attribute->name));
        g_ptr_array_add(attributes, g_string_chunk_insert(text, g_strstrip(value)));
        xmlFree(value);
    }
    g_ptr_array_add(attributes, NULL);
    return (XmlElement){g_string_chunk_insert_const(text, (char *)node->name),
                        g_string_chunk_insert_const(text, file), xmlGetLineNo(node),
                        (const char **)g_ptr_array_free(attributes, FALSE)};
}

static XmlFile *copy_tree(const char *name, xmlNode *root)
{
    XmlFile *file = g_new(XmlFile, 1);
    file->text = g_string_chunk_new(BUFSIZ);
    file->root = copy_element(file->text, name, root);
    file->elements = g_array_new(FALSE, FALSE, sizeof(XmlElement));
    for (xmlNode *node = xmlFirstElementChild(root); node; node = xmlNextElementSibling(node)) {
        XmlElement element = copy_element(file->text, name, node);
        g_array_append_val(file->elements, element);
    }
    return file;
}

XmlFile *xml_file_parse(const char *path, const char *bytes, size_t size, Schema schema,
                        GError **error)
{
    Fault fault = {0};
    xmlSetStructuredErrorFunc(&fault, (xmlStructuredErrorFunc)note_error);
    g_autoptr(xmlDoc) tree = parse(bytes, size, &fault);
    if (!fault.message)
        check_root(xmlDocGetRootElement(tree), schema, &fault);
    if (!fault.message)
        validate(tree, schema, &fault);
    xmlSetStructuredErrorFunc(NULL, NULL);

    g_autofree char *name = printable_string(path);
    if (!fault.message)
        return copy_tree(name, xmlDocGetRootElement(tree));
    g_autofree char *message = printable_string(fault.message);
    set_error(error, "%s:%ld: %s", name, MAX(fault.line, 1), message);
    g_free(fault.message);
    return NULL;
}

XmlFile *xml_file_read(const char *path, Schema schema, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t size;
    return g_file_get_contents(path, &bytes, &size, error)
               ? xml_file_parse(path, bytes, size, schema, error)
               : NULL;
}

void xml_file_free(XmlFile *file)
{
    if (!file)
        return;
    for (guint i = 0; i < file->elements->len; i++)
        g_free(XML_ELEMENT(file, i)->attributes);
    g_free(file->root.attributes);
    g_array_unref(file->elements);
    g_string_chunk_free(file->text);
    g_free(file);
}

const char *xml_attribute(const XmlElement *element, const char *name)
{
    for (const char **pair = element->attributes; *pair; pair += 2)
        if (g_str_equal(pair[0], name))
            return pair[1];
    return NULL;
}

bool blame_element(GError **error, const XmlElement *element)
{
    g_prefix_error(error, "%s:%u: ", element->file, element->line);
    return false;
}
