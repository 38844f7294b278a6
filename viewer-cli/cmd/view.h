/* A command that shows one run: it reads a trace or records one first, and hands the model to an
 * analysis. */
#ifndef VGT_CMD_VIEW_H
#define VGT_CMD_VIEW_H

#include "cmd/request.h"

#define VIEW_USAGE "FILE [OPTION...]\n[OPTION...] -- PROGRAM ARG..."

typedef struct View {
    const GOptionEntry *options; /* its own; may be NULL */
    bool takes_metric, takes_selection;
    bool takes_process;  /* but no other part of a selection */
    bool takes_baseline; /* it needs only costs, source lines and the steps of start-up */
    /* Checks its own options, before anything is recorded. The request stays where it is until the
     * view is shown, by when its --within is resolved. May be NULL. */
    bool (*prepare)(Request *request, GError **error);
    /* A view either makes a document, which --format renders, or writes its output itself. */
    Document *(*analyse)(const Model *model, const Request *request, GError **error);
    bool (*write)(const Model *model, const Request *request, GError **error);
    /* If not NULL, two files may be named: this gets the first, and the view shows the second. */
    char **older_file;
    const char *record_option; /* what a recording made for it needs; may be NULL */
} View;

int view_run(const Command *command, char **words);

#endif
