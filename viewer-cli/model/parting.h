/* Where two whole runs first differ. Their streams have logical names, so a process or an image of
 * one run has its twin under the same name in the other. */
#ifndef VGT_MODEL_PARTING_H
#define VGT_MODEL_PARTING_H

#include "model/timeline.h"

typedef struct {
    const Model *model;
    const TraceDigests *digests;
} Run;

typedef enum {
    /* At an event, by... */
    PARTING_WORK,   /* the instructions since the one before */
    PARTING_MEMORY, /* only the accesses and misses since then */
    PARTING_EVENT,  /* what happens, or where */
    PARTING_RESULT, /* how a syscall ends */
    /* All events agree. */
    PARTING_PATH, /* a call path or its costs differ */
    PARTING_OTHER /* only the set-up, or costs by instruction */
} PartingKind;

/* Each array has an entry for each run. */
typedef struct {
    PartingKind kind;
    const Process *processes[2];
    uint64_t position;      /* how many of the process's events agree */
    uint64_t call_position; /* for PARTING_RESULT, that of the syscall's start */
    const Image *images[2]; /* for PARTING_PATH */
    uint64_t paths[2];      /* likewise; 0 in a run that lacks the path */
} Parting;

/* Whether a process of the first run is missing from the second, or differs from its twin. */
bool process_differs(const Process *process, const Run runs[2]);

/* Needs TRACE_DETAIL_PATH_COSTS. Processes share no clock, so "first" goes by descent: a child that
 * was forked while its parents still agreed comes before them, since they may only be reacting. */
Parting parting_find(const Run runs[2]);

#endif
