/* Boxes and arrows, with what they say but not how they look. All text is printable. */
#ifndef VGT_ANALYSIS_GRAPH_DIAGRAM_H
#define VGT_ANALYSIS_GRAPH_DIAGRAM_H

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TINT_NONE,
    TINT_COST,
    TINT_WORSE,
    TINT_BETTER,
    TINT_LOW,
    TINT_MEDIUM,
    TINT_HIGH,
    TINT_FIRST_CATEGORY,
    TINT_COUNT = TINT_FIRST_CATEGORY + 7
} Tint;

typedef struct {
    const char *scope; /* what qualifies the name; may be NULL */
    const char *name, *detail;
    const char *figures; /* may have several lines */
    const char *tooltip;
    Tint tint;
    double strength, size; /* of the tint and the name, from 0 to 1 */
    bool is_focus, is_dashed;
} DiagramNode;

typedef struct {
    guint from, to;
    const char *label; /* may have several lines */
    Tint tint;
    double weight; /* from 0 to 1 */
    bool is_dashed;
} DiagramEdge;

typedef struct {
    const char *title;
    GPtrArray *captions;
    const char *legend[TINT_COUNT]; /* what each tint means; NULL if it is not used */
    GArray *nodes, *edges;
    bool is_sideways; /* from left to right, which suits a wide and shallow graph */
    GStringChunk *text;
} Diagram;

/* The command becomes its title. */
Diagram *diagram_new(const char *command);
void diagram_free(Diagram *diagram);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagram, diagram_free)

/* The result lives as long as the diagram. */
const char *diagram_text(Diagram *diagram, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define diagram_caption(diagram, ...) \
    g_ptr_array_add((diagram)->captions, (gpointer)diagram_text(diagram, __VA_ARGS__))

/* The tint that the legend gives this category, or TINT_NONE once all are taken. */
Tint diagram_category(Diagram *diagram, const char *name);

#endif
