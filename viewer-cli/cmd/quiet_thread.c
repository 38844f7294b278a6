#include "cmd/quiet_thread.h"

#include <signal.h>

GThread *quiet_thread_new(const char *name, GThreadFunc run, gpointer data)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    GThread *thread = g_thread_try_new(name, run, data, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return thread;
}
