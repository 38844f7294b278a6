#include "base/job.h"

static gpointer run_job(gpointer data)
{
    const Job *job = data;
    job->run(job->data);
    return NULL;
}

void job_start(Job *job, JobFunction *run, void *data)
{
    job_start_if(true, job, run, data);
}

void job_start_if(bool is_long, Job *job, JobFunction *run, void *data)
{
    *job = (Job){run, data, NULL};
    if (is_long)
        job->thread = g_thread_try_new("worker", run_job, job, NULL);
    if (!job->thread)
        run(data);
}

void job_finish(Job *job)
{
    if (job->thread)
        g_thread_join(g_steal_pointer(&job->thread));
}
