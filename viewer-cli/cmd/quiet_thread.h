/* A thread that takes no signals, since the working thread may be holding them back. */
#ifndef VGT_CMD_QUIET_THREAD_H
#define VGT_CMD_QUIET_THREAD_H

#include <glib.h>

/* NULL if it cannot start. */
GThread *quiet_thread_new(const char *name, GThreadFunc run, gpointer data);

#endif
