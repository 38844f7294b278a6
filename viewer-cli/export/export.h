/* Writes a run in another tool's format. docs/export.md says what each keeps and loses. */
#ifndef VGT_EXPORT_EXPORT_H
#define VGT_EXPORT_EXPORT_H

#include <stdio.h>

#include "model/selection.h"
#include "output/document.h"

enum {
    MANY_STACKS = 200000 /* fill some 100 MB as text */
};

typedef struct {
    const Model *model;
    Selection selection;
    bool full_names;
    uint64_t max_stacks; /* 0 for all */
    Document *document;  /* takes remarks on what the export leaves out */
    FILE *out;           /* the caller checks it for write errors */
} Export;

typedef bool Exporter(const Export *job, GError **error);

/* Stacks with their summed costs. */
Exporter export_folded, export_pprof, export_speedscope;

/* Costs by place in the code. These need export_detail(). */
Exporter export_callgrind, export_cachegrind;

/* What happened when. */
Exporter export_chrome, export_speedscope_timeline, export_massif;

/* Every record. */
Exporter export_xml;

/* The W3C XML Schema of what export_xml writes. */
void export_xml_schema(FILE *out);

/* One line for each record. It needs no model, so it also shows a trace that makes no sense. */
bool export_records(const TraceFile *file, FILE *out, GError **error);

/* Costs by instruction exist only for whole processes; a narrower selection has those by path. */
TraceDetail export_detail(const Selection *selection);

#endif
