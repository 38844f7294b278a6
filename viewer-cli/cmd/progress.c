#include "cmd/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/quiet_thread.h"

enum {
    TICK_MICROSECONDS = 500 * G_TIME_SPAN_MILLISECOND
};

static GThread *ticker;
static GAsyncQueue *stop_requests;

static gpointer tick(gpointer activity)
{
    int64_t start = g_get_monotonic_time();
    int width = 0;
    while (!g_async_queue_timeout_pop(stop_requests, TICK_MICROSECONDS))
        width = fprintf(stderr, "\rvgt: %s... %.1f s", (const char *)activity,
                        (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_SECOND);
    if (width > 0)
        fprintf(stderr, "\r%*s\r", width, "");
    return NULL;
}

void progress_start(const char *activity)
{
    /* The terminal is somebody else's for a background job, and for the `vgt seal` that the
     * recorder starts with an empty environment. */
    if (ticker || !g_getenv("TERM") || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    stop_requests = g_async_queue_new();
    ticker = quiet_thread_new("progress", tick, (gpointer)activity);
}

void progress_stop(void)
{
    if (ticker) {
        g_async_queue_push(stop_requests, ticker);
        g_thread_join(g_steal_pointer(&ticker));
    }
    g_clear_pointer(&stop_requests, g_async_queue_unref);
}
