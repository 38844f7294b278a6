/* Writes a document in one of the output formats. The caller checks `out` for write errors. */
#ifndef VGT_OUTPUT_RENDER_H
#define VGT_OUTPUT_RENDER_H

#include <stdio.h>

#include "output/document.h"

/* Only text has a style. */
typedef struct {
    unsigned width;
    bool colour;
    bool full_names; /* with parameters, and never shortened */
} TextStyle;

typedef void Renderer(const Document *document, const TextStyle *style, FILE *out);

Renderer render_text, render_json, render_xml;

/* For documents that have verdicts. Markdown cannot show streamed tables. */
Renderer render_markdown, render_junit;

#endif
