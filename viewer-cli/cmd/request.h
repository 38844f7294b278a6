/* The options that commands share: which part of a run to show, in which metric and format. */
#ifndef VGT_CMD_REQUEST_H
#define VGT_CMD_REQUEST_H

#include "cmd/options.h"
#include "model/selection.h"
#include "output/render.h"

typedef struct {
    Selection selection;
    TraceDetail detail;
    TextStyle style;
    Renderer *render;
    bool stdout_is_for_programs;
    bool has_metric; /* the user chose one */
    /* For the recorder. It changes the run, so next commands repeat it. May be NULL. */
    const char *run_option;
} Request;

typedef struct {
    const char *name;
    Renderer *render;
} Format;

const GOptionEntry *metric_options(void);
extern const GOptionEntry process_options[], selection_entries[], format_options[], name_options[];

/* The same as format_options, for a command that has more formats. */
extern char *format_given;
#define FORMAT_OPTION(help) TEXT_OPTION("format", 0, &format_given, "FORMAT", help)

/* `more_formats` ends with a row without a name, and may be NULL. */
bool request_parse(Request *request, const Format *more_formats, GError **error);

/* Renders the document, closes standard output, and returns the status that its verdicts give. */
int request_show(const Request *request, const Document *document);

/* Options that a command does not know go to the recorder. This fails if one is another's. */
bool refuse_shared_options(const Command *command, const Arguments *arguments, GError **error);

#endif
