/* The frame of any XML output. */
#ifndef VGT_OUTPUT_XML_H
#define VGT_OUTPUT_XML_H

#include <libxml/xmlwriter.h>
#include <stdio.h>

/* Writes the declaration. The caller checks `out` for write errors. */
xmlTextWriter *xml_start(FILE *out);

/* Closes the elements that are still open, and frees the writer. */
void xml_finish(xmlTextWriter *writer);

#endif
