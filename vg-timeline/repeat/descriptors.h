/* What kind of file each descriptor is, and whether only this process can make it ready. Calling a
 * descriptor "own" wrongly can make runs differ, but never makes one hang. */
#ifndef VGT_REPEAT_DESCRIPTORS_H
#define VGT_REPEAT_DESCRIPTORS_H

#include "repeat/task.h"

typedef enum {
    FILE_UNKNOWN, /* or not open */
    FILE_PLAIN,   /* always ready */
    FILE_RANDOM,
    FILE_DEVICE,
    FILE_PIPE,
    FILE_SOCKET,
    FILE_EVENTS /* eventfd, timerfd, signalfd, epoll and the like */
} FileKind;

/* Numbers what own descriptors lead to. Duplicates share one, as do both ends of a connection. */
typedef int FileObject;
enum {
    ANY_OBJECT,
    SIGNALS_OBJECT /* every signalfd */,
    EPOLL_OBJECT /* every epoll set */
};

typedef struct {
    FileKind kind;
    FileObject object;
    bool own;
    bool listens;
    bool watches_outside; /* an epoll set with a member that is not own */
    uint64_t stalled;     /* real time for which writes to it have held up all threads */
} Descriptor;

/* Valid until the next call. */
Descriptor *descriptors_find(int fd);

void descriptors_make_own(int fd, FileKind kind, FileObject object);
FileObject descriptors_new_object(void);
/* A descriptor for the object, or -1. */
int descriptors_for_object(FileObject object);

/* Whether a change in the object can make any of these ready. */
bool descriptors_depend_on(const struct pollfd *descriptors, size_t count, FileObject object);

/* Whether one of the own or always-ready descriptors among these is ready. */
bool descriptors_own_are_ready(struct pollfd *descriptors, size_t count);
bool descriptors_include_outside(const struct pollfd *descriptors, size_t count);

/* A call that waits keeps its file, though another thread closes the descriptor. Between these two,
 * `file` may therefore be changed to a duplicate that is out of the program's reach. */
void descriptors_begin_use(Task *task, struct pollfd *file);
void descriptors_end_use(Task *task);

Handling descriptors_before(Task *task);
void descriptors_after(Task *task);
/* Pipes and sockets are about to be shared with a child. */
void descriptors_before_fork(void);

#endif
