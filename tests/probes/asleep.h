/* Lets a probe wait until another thread or process is blocked, where a delay would be a guess. */
#ifndef ASLEEP_H
#define ASLEEP_H

#include <fcntl.h>

#include "probe.h"

static inline int is_asleep(pid_t id)
{
    char path[32], status[256] = "";
    snprintf(path, sizeof path, "/proc/%d/status", id);
    int file = open(path, O_RDONLY);
    CHECK(read(file, status, sizeof status - 1) > 0 && close(file) == 0);
    return strstr(status, "\nState:\tS") != NULL;
}

static inline void await_sleep(pid_t id)
{
    do
        usleep(1000);
    while (!is_asleep(id));
}

#endif
