#include "export/dot.h"

#include <math.h>

#include "export/common.h"
#include "output/fit.h"

#define GREY "#555555"

enum {
    WHITE = 0xffffff,
    SMALL_POINTS = 10,
    NAME_POINTS = 12,
    EXTRA_NAME_POINTS = 7,
    EXTRA_PEN_WIDTH = 5,
    HEAVIEST_EDGE = 100,
    CAPTION_WIDTH = 110
};

/* Colour-blind readers can tell these apart, and black text can be read on each fill. */
static const struct {
    unsigned fill, line;
} colours[TINT_COUNT] = {
    [TINT_NONE] = {WHITE, 0x707070},
    [TINT_COST] = {0xff9a4d, 0x8a5a30},
    [TINT_WORSE] = {0xff8566, 0xc43c1a},
    [TINT_BETTER] = {0x6fb7f2, 0x1667b0},
    [TINT_LOW] = {0xbfe0f7, 0x707070},
    [TINT_MEDIUM] = {0xf7dc6f, 0x707070},
    [TINT_HIGH] = {0xff8566, 0x707070},
    {0xf5c45e, 0x707070},
    {0x8fcdf2, 0x707070},
    {0x6ccbb0, 0x707070},
    {0xe3aacb, 0x707070},
    {0xf6ef8c, 0x707070},
    {0xee9764, 0x707070},
    {0xc4c4c4, 0x707070},
};

/* Graphviz reads entities, and backslash escapes such as \N, in labels and in tooltips. */
static Escapes label_escapes = {['&'] = "&amp;",  ['<'] = "&lt;",  ['>'] = "&gt;",
                                ['"'] = "&quot;", ['\\'] = "\\\\", ['\n'] = "<BR/>"};
static Escapes tooltip_escapes = {['&'] = "&amp;amp;", ['"'] = "&quot;", ['\\'] = "\\\\\\\\"};

/* The root makes small shares visible. */
static unsigned fill_of(Tint tint, double strength)
{
    unsigned colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        unsigned full = colours[tint].fill >> shift & 0xff;
        colour |= (unsigned)(0xff - (0xff - full) * sqrt(strength)) << shift;
    }
    return colour;
}

static void put_text(FILE *out, const char *before, const char *text, const char *after)
{
    if (!*text)
        return;
    fputs(before, out);
    put_escaped(out, text, label_escapes);
    fputs(after, out);
}

static void write_caption(const char *caption, FILE *out)
{
    g_autofree char *wrapped = NULL;
    size_t size;
    FILE *lines = open_memstream(&wrapped, &size);
    if (!lines)
        g_error("out of memory");
    write_wrapped(lines, caption, 0, 0, CAPTION_WIDTH);
    fclose(lines);
    put_text(out, "    <TR><TD ALIGN=\"LEFT\" BALIGN=\"LEFT\">", wrapped, "</TD></TR>\n");
}

static void write_heading(const Diagram *diagram, FILE *out)
{
    fputs("  label=<<TABLE BORDER=\"0\" CELLSPACING=\"0\" CELLPADDING=\"2\">\n", out);
    put_text(out, "    <TR><TD ALIGN=\"LEFT\"><FONT POINT-SIZE=\"18\"><B>", diagram->title,
             "</B></FONT></TD></TR>\n");
    for (guint i = 0; i < diagram->captions->len; i++)
        write_caption(diagram->captions->pdata[i], out);
    fputs("    <TR><TD ALIGN=\"LEFT\"><TABLE BORDER=\"0\" CELLPADDING=\"3\"><TR>", out);
    for (Tint tint = 0; tint < TINT_COUNT; tint++) {
        if (!diagram->legend[tint])
            continue;
        fprintf(out, "<TD BORDER=\"1\" COLOR=\"" GREY "\" BGCOLOR=\"#%06x\">", colours[tint].fill);
        put_text(out, "", diagram->legend[tint], "");
        fputs("</TD>", out);
    }
    fputs("<TD></TD></TR></TABLE></TD></TR>\n    <TR><TD> </TD></TR></TABLE>>;\n", out);
}

static void write_node(const DiagramNode *node, guint index, FILE *out)
{
    fprintf(out, "  n%u [label=<<TABLE BORDER=\"0\" CELLSPACING=\"0\" CELLPADDING=\"1\">", index);
    g_autofree char *font =
        g_strdup_printf("<TR><TD><FONT POINT-SIZE=\"%d\"><B>",
                        (int)(NAME_POINTS + EXTRA_NAME_POINTS * sqrt(node->size)));
    put_text(out, "<TR><TD>", node->scope ? node->scope : "", "</TD></TR>");
    put_text(out, font, node->name, "</B></FONT></TD></TR>");
    put_text(out, "<TR><TD><FONT COLOR=\"#404040\" POINT-SIZE=\"9\">", node->detail,
             "</FONT></TD></TR>");
    put_text(out, "<TR><TD>", node->figures, "</TD></TR>");
    fputs("<TR><TD></TD></TR></TABLE>>, tooltip=\"", out);
    put_escaped(out, node->tooltip, tooltip_escapes);
    fprintf(out, "\", fillcolor=\"#%06x\", color=\"#%06x\"%s%s];\n",
            fill_of(node->tint, node->strength), node->is_focus ? 0 : colours[node->tint].line,
            node->is_focus ? ", penwidth=3" : "",
            node->is_dashed ? ", style=\"filled,rounded,dashed\"" : "");
}

/* Heavy edges are kept short and straight. */
static void write_edge(const DiagramEdge *edge, FILE *out)
{
    int tenths = 10 + 10 * EXTRA_PEN_WIDTH * edge->weight;
    fprintf(out, "  n%u -> n%u [penwidth=%d.%d, weight=%d, color=\"#%06x\"%s", edge->from, edge->to,
            tenths / 10, tenths % 10, 1 + (int)(HEAVIEST_EDGE * edge->weight),
            colours[edge->tint].line, edge->is_dashed ? ", style=dashed" : "");
    g_auto(GStrv) lines = g_strsplit(edge->label, "\n", 0);
    g_autofree char *padded = g_strjoinv("\n  ", lines);
    put_text(out, ", label=<  ", padded, ">");
    fputs("];\n", out);
}

void write_dot(const Diagram *diagram, FILE *out)
{
    fprintf(out,
            "digraph vgtimeline {\n"
            "  graph [fontname=Helvetica, fontsize=%d, labelloc=t, labeljust=l, nodesep=0.25, "
            "ranksep=0.25, pad=0.2, tooltip=\" \"];\n"
            "  node [fontname=Helvetica, fontsize=%d, shape=box, style=\"filled,rounded\", "
            "margin=\"0.08,0.04\"];\n"
            "  edge [fontname=Helvetica, fontsize=%d, arrowsize=0.7, tooltip=\" \"];\n",
            NAME_POINTS, SMALL_POINTS + 1, SMALL_POINTS);
    if (diagram->is_sideways)
        fputs("  graph [rankdir=LR, nodesep=0.12, ranksep=0.6];\n", out);
    write_heading(diagram, out);
    for (guint i = 0; i < diagram->nodes->len; i++)
        write_node(&g_array_index(diagram->nodes, DiagramNode, i), i, out);
    for (guint i = 0; i < diagram->edges->len; i++)
        write_edge(&g_array_index(diagram->edges, DiagramEdge, i), out);
    fputs("}\n", out);
}
