/* What all commands that show a run have in common: they read a trace or record one first, can be
 * narrowed to a part of it, and write in one of several formats. */
#ifndef VGT_CMD_VIEW_H
#define VGT_CMD_VIEW_H

#include "cmd/options.h"
#include "model/selection.h"
#include "output/render.h"

#define VIEW_USAGE "FILE [OPTION...]\n[OPTION...] -- PROGRAM ARG..."

typedef struct {
    Selection selection;
    TraceDetail detail;
    TextStyle style;
    Renderer *render;
    bool stdout_is_for_programs;
} Request;

typedef struct {
    const GOptionEntry *options; /* its own; may be NULL */
    bool takes_metric, takes_selection;
    /* Checks its own options, before anything is recorded. May be NULL. */
    bool (*prepare)(Request *request, GError **error);
    /* A view either makes a document, which --format renders, or writes its output itself. */
    Document *(*analyse)(const Model *model, const Request *request, GError **error);
    bool (*write)(const Model *model, const Request *request, GError **error);
} View;

/* For a command that shows a document without being a View: its options, and their parser. */
extern const GOptionEntry format_options[], name_options[];
bool request_parse(Request *request, GError **error);

int view_run(const Command *command, const View *view, char **words);

#endif
