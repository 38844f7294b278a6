#include "analysis/graph/graph.h"

#include "output/fit.h"

enum {
    TEXT_BLOCK_BYTES = 4096,
    TITLE_WIDTH = 70
};

Graph *graph_new(const char *command)
{
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){.captions = g_ptr_array_new(),
                     .nodes = g_array_new(FALSE, FALSE, sizeof(GraphNode)),
                     .edges = g_array_new(FALSE, FALSE, sizeof(GraphEdge)),
                     .text = g_string_chunk_new(TEXT_BLOCK_BYTES)};
    g_autofree char *title = fit_command(command, TITLE_WIDTH);
    graph->title = graph_text(graph, "%s", title);
    return graph;
}

void graph_free(Graph *graph)
{
    if (!graph)
        return;
    g_ptr_array_unref(graph->captions);
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_string_chunk_free(graph->text);
    g_free(graph);
}

const char *graph_text(Graph *graph, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(graph->text, text);
}

Tint graph_category(Graph *graph, const char *name)
{
    for (Tint tint = TINT_FIRST_CATEGORY; tint < TINT_COUNT; tint++) {
        if (!graph->legend[tint])
            graph->legend[tint] = g_string_chunk_insert(graph->text, name);
        if (g_str_equal(graph->legend[tint], name))
            return tint;
    }
    graph->legend[TINT_NONE] = "others";
    return TINT_NONE;
}
