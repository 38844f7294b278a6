/* Writes a run in another tool's format. The caller checks `out` for write errors. */
#ifndef VGT_EXPORT_EXPORT_H
#define VGT_EXPORT_EXPORT_H

#include <stdio.h>

#include "model/selection.h"

typedef struct {
    Selection selection;
    bool full_names;
} ExportOptions;

typedef void Exporter(const Model *model, const ExportOptions *options, FILE *out);

/* `outer;inner COUNT` lines, for flame graphs. */
Exporter export_folded;

/* One line for each record. It needs no model, so it also shows a trace that makes no sense. */
bool export_records(const TraceFile *file, FILE *out, GError **error);

#endif
