/* When one thread ended another's wait. The trace has the waker's path but not the moment, which is
 * taken to be that path's first syscall during the wait; for a futex, its first on that address. */
#ifndef VGT_PAGE_WAKERS_H
#define VGT_PAGE_WAKERS_H

#include "model/timeline.h"

/* For one image. */
typedef struct Wakers Wakers;

Wakers *wakers_new(void);
void wakers_free(Wakers *wakers);

/* Takes each SYSCALL event in turn. */
void wakers_note(Wakers *wakers, const Event *event, uint64_t time);

/* For a WAIT event that began at `since`. Leaves `time` alone if the path made no such call. */
void wakers_find(const Wakers *wakers, const Event *wait, uint64_t since, uint64_t *time);

#endif
