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
    bool has_metric; /* the user chose one */
} Request;

typedef struct {
    const char *name;
    Renderer *render;
} Format;

typedef struct {
    const GOptionEntry *options; /* its own; may be NULL */
    bool takes_metric, takes_selection;
    bool takes_process;  /* but no other part of a selection */
    bool takes_baseline; /* it needs only costs, source lines and the steps of start-up */
    /* Checks its own options, before anything is recorded. May be NULL. */
    bool (*prepare)(Request *request, GError **error);
    /* A view either makes a document, which --format renders, or writes its output itself. */
    Document *(*analyse)(const Model *model, const Request *request, GError **error);
    bool (*write)(const Model *model, const Request *request, GError **error);
    /* If not NULL, two files may be named: this gets the first, and the view shows the second. */
    char **older_file;
    const char *record_option; /* what a recording made for it needs; may be NULL */
    const char *run_option;    /* likewise, but it changes the run, so next commands repeat it */
} View;

/* For a command that shows a document without being a View: the shared options, and their parser.
 * `more_formats` ends with a row without a name, and may be NULL. */
extern const GOptionEntry metric_options[], selection_entries[], format_options[], name_options[];
bool request_parse(Request *request, const Format *more_formats, GError **error);

/* The same as format_options, for a command that has more formats. */
extern char *format_given;
#define FORMAT_OPTION(help) TEXT_OPTION("format", 0, &format_given, "FORMAT", help)

/* Renders the document, closes standard output, and returns the status that its verdicts give. */
int request_show(const Request *request, const Document *document);

int view_run(const Command *command, const View *view, char **words);

#endif
