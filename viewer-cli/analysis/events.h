/* The timeline as a list. Rows are made as they are written, so any number of them fits. */
#ifndef VGT_ANALYSIS_EVENTS_H
#define VGT_ANALYSIS_EVENTS_H

#include "analysis/common.h"

typedef struct {
    const Selection *selection;
    uint64_t kinds;           /* a bit for each VgtRecordKind */
    const char *const *names; /* of what event_name gives; NULL for any */
    uint64_t from, to;        /* in instructions of the event's process, both included */
    bool only_failed, stacks;
} EventQuery;

/* Turns names of kinds into bits. "thread" also stands for thread_start, thread_end and so on. */
bool event_kinds_parse(const char *const *names, uint64_t *kinds, GError **error);

/* Fails if no event matches. What the query points to, and the model, must outlive the document. */
Document *analyse_events(const Model *model, const EventQuery *query, GError **error);

#endif
