/* Work that runs beside the caller's. If no thread can be had, the caller does it at once. */
#ifndef VGT_BASE_JOB_H
#define VGT_BASE_JOB_H

#include <glib.h>
#include <stdbool.h>

typedef void JobFunction(void *data);

/* A zeroed one is finished. It must not move while it runs. */
typedef struct {
    JobFunction *run;
    void *data;
    GThread *thread;
} Job;

void job_start(Job *job, JobFunction *run, void *data);

/* The same for work that is not always worth a thread. */
void job_start_if(bool is_long, Job *job, JobFunction *run, void *data);

/* Waits for it, and may be called again. */
void job_finish(Job *job);

#endif
