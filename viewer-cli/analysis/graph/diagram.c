#include "analysis/graph/diagram.h"

#include "output/fit.h"

enum {
    TEXT_BLOCK_BYTES = 4096,
    TITLE_WIDTH = 70
};

Diagram *diagram_new(const char *command)
{
    Diagram *diagram = g_new(Diagram, 1);
    *diagram = (Diagram){.captions = g_ptr_array_new(),
                         .nodes = g_array_new(FALSE, FALSE, sizeof(DiagramNode)),
                         .edges = g_array_new(FALSE, FALSE, sizeof(DiagramEdge)),
                         .text = g_string_chunk_new(TEXT_BLOCK_BYTES)};
    g_autofree char *title = fit_command(command, TITLE_WIDTH);
    diagram->title = diagram_text(diagram, "%s", title);
    return diagram;
}

void diagram_free(Diagram *diagram)
{
    if (!diagram)
        return;
    g_ptr_array_unref(diagram->captions);
    g_array_unref(diagram->nodes);
    g_array_unref(diagram->edges);
    g_string_chunk_free(diagram->text);
    g_free(diagram);
}

const char *diagram_text(Diagram *diagram, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(diagram->text, text);
}

Tint diagram_category(Diagram *diagram, const char *name)
{
    for (Tint tint = TINT_FIRST_CATEGORY; tint < TINT_COUNT; tint++) {
        if (!diagram->legend[tint])
            diagram->legend[tint] = g_string_chunk_insert(diagram->text, name);
        if (g_str_equal(diagram->legend[tint], name))
            return tint;
    }
    diagram->legend[TINT_NONE] = "others";
    return TINT_NONE;
}
