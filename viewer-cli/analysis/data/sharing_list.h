/* Which shared cache lines `vgt sharing` lists, and in what order. */
#ifndef VGT_ANALYSIS_DATA_SHARING_LIST_H
#define VGT_ANALYSIS_DATA_SHARING_LIST_H

#include "analysis/data/sharing.h"
#include "model/data.h"

/* A line that is listed. */
typedef struct {
    const SharedLine *line;
    GArray *ranges, *code;
    char *name, *advice;
    const char *remedy;
} Listed;

typedef struct {
    uint64_t spells, bounces;
} LeftOut;

typedef struct {
    const Model *model;
    const SharingQuery *query;
    const DataProfile *profile;
    Document *document;
    GArray *listed;
    LeftOut lesser, of_runtime;
    bool any_matches;
} Sharing;

/* From the first three members, fills in all but the document. The caller frees `listed`. */
void sharing_list_lines(Sharing *sharing);

#endif
