#include "repeat/descriptors.h"

#include <fcntl.h>
#include <linux/close_range.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "repeat/scheduler.h"
#include "repeat/timers.h"
#include "tool/amd64.h"
#include "tool/system.h"

/* /dev/null, /dev/zero and their kind have major number 1. */
enum {
    MEMORY_DEVICES = 1,
    RANDOM_DEVICE = 0x108,
    URANDOM_DEVICE = 0x109
};

/* Valgrind reserves twelve, and stops the run if it finds none free. */
enum {
    USABLE_RESERVED_DESCRIPTORS = 9
};

static Descriptor *table;
static size_t table_size;

static FileKind kind_of(int fd)
{
    struct stat status;
    if (KERNEL(fstat, fd, &status))
        return FILE_UNKNOWN;
    switch (status.st_mode & S_IFMT) {
    case S_IFIFO:
        return FILE_PIPE;
    case S_IFSOCK:
        return FILE_SOCKET;
    case S_IFCHR:
        if (status.st_rdev == RANDOM_DEVICE || status.st_rdev == URANDOM_DEVICE)
            return FILE_RANDOM;
        return status.st_rdev >> 8 == MEMORY_DEVICES ? FILE_PLAIN : FILE_DEVICE;
    case 0:
        return FILE_EVENTS;
    default:
        return FILE_PLAIN;
    }
}

Descriptor *descriptors_find(int fd)
{
    static Descriptor none;
    if ((size_t)fd < table_size && table[fd].kind)
        return &table[fd];
    FileKind kind = fd >= 0 && fd < VG_(fd_hard_limit) ? kind_of(fd) : FILE_UNKNOWN;
    if (!kind) {
        none = (Descriptor){0};
        return &none;
    }
    table = array_reserve(table, &table_size, (size_t)fd + 1, sizeof *table);
    table[fd].kind = kind;
    return &table[fd];
}

static bool is_outside(int fd)
{
    const Descriptor *descriptor = descriptors_find(fd);
    return descriptor->kind >= FILE_DEVICE && !descriptor->own;
}

bool descriptors_include_outside(const struct pollfd *descriptors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_outside(descriptors[i].fd) || descriptors_find(descriptors[i].fd)->watches_outside)
            return true;
    return false;
}

bool descriptors_own_are_ready(struct pollfd *descriptors, size_t count)
{
    size_t first_own = 0;
    while (first_own < count && is_outside(descriptors[first_own].fd))
        first_own++;
    if (first_own == count || KERNEL(poll, descriptors, count, 0) <= 0)
        return false;
    for (size_t i = first_own; i < count; i++)
        if (descriptors[i].revents && !is_outside(descriptors[i].fd))
            return true;
    return false;
}

bool descriptors_depend_on(const struct pollfd *descriptors, size_t count, FileObject object)
{
    for (size_t i = 0; i < count; i++) {
        FileObject watched = descriptors_find(descriptors[i].fd)->object;
        if (object == ANY_OBJECT || watched == object || watched == EPOLL_OBJECT)
            return true;
    }
    return false;
}

int descriptors_for_object(FileObject object)
{
    for (size_t fd = 0; fd < table_size; fd++)
        if (table[fd].object == object)
            return (int)fd;
    return -1;
}

static void forget(size_t first, size_t last)
{
    for (size_t fd = first; fd <= last && fd < table_size; fd++) {
        Descriptor closed = table[fd];
        table[fd] = (Descriptor){0};
        if (closed.kind == FILE_EVENTS)
            timers_descriptor_closed(closed.object);
    }
}

FileObject descriptors_new_object(void)
{
    static uint32_t count;
    return EPOLL_OBJECT + 1 + (FileObject)(count++ % (INT32_MAX - EPOLL_OBJECT));
}

void descriptors_make_own(int fd, FileKind kind, FileObject object)
{
    *descriptors_find(fd) = (Descriptor){.kind = kind, .object = object, .own = true};
}

static void duplicate(int from, int to)
{
    if (from == to)
        return;
    forget((size_t)to, (size_t)to);
    Descriptor original = *descriptors_find(from);
    *descriptors_find(to) = original;
}

void descriptors_begin_use(Task *task, struct pollfd *file)
{
    task->request.file = file;
}

static bool uses(const Task *task, int fd)
{
    return task->request.file && task->request.file->fd == fd;
}

void descriptors_end_use(Task *task)
{
    int fd = task->request.file->fd;
    task->request.file = NULL;
    if (fd < VG_(fd_hard_limit))
        return;
    for (const Task *other = scheduler_first_task(); other; other = other->next)
        if (uses(other, fd))
            return;
    KERNEL(close, fd);
    forget((size_t)fd, (size_t)fd);
    scheduler_check_own_descriptors(ANY_OBJECT, VGT_WOKEN_BY_THREAD);
}

static void keep_file(int fd)
{
    int kept = (int)KERNEL(fcntl, fd, F_DUPFD_CLOEXEC, VG_(fd_hard_limit));
    if (kept >= VG_(fd_hard_limit) + USABLE_RESERVED_DESCRIPTORS) {
        KERNEL(close, kept);
    } else if (kept >= 0) {
        Descriptor original = *descriptors_find(fd);
        table = array_reserve(table, &table_size, (size_t)kept + 1, sizeof *table);
        table[kept] = original;
        for (Task *task = scheduler_first_task(); task; task = task->next)
            if (uses(task, fd))
                task->request.file->fd = kept;
    }
}

/* Before these descriptors are closed. */
static void keep_files_in_use(uint32_t first, uint32_t last)
{
    for (const Task *task = scheduler_first_task(); task; task = task->next) {
        int fd = task->request.file ? task->request.file->fd : -1;
        if (fd >= 0 && fd < VG_(fd_hard_limit) && (uint32_t)fd >= first && (uint32_t)fd <= last)
            keep_file(fd);
    }
}

static bool listens_at(int fd, const struct sockaddr_storage *address, size_t bytes)
{
    struct sockaddr_storage bound = {0};
    socklen_t bound_bytes = sizeof bound;
    if (KERNEL(getsockname, fd, &bound, &bound_bytes))
        return false;
    if (address->ss_family == AF_UNIX)
        return !VG_(memcmp)(&bound, address, VG_MIN(bytes, bound_bytes));
    /* IPv4 and IPv6 keep the port in the same place. */
    return (bound.ss_family == AF_INET || bound.ss_family == AF_INET6) &&
           ((const struct sockaddr_in *)&bound)->sin_port ==
               ((const struct sockaddr_in *)address)->sin_port;
}

/* A connection to one of the process's own listeners has both ends inside. */
static void note_connection(const UWord *arguments)
{
    struct sockaddr_storage address = {0};
    size_t bytes = VG_MIN((socklen_t)arguments[2], sizeof address);
    if (!program_read(arguments[1], &address, bytes))
        return;
    for (size_t fd = 0; fd < table_size; fd++)
        if (table[fd].listens && listens_at((int)fd, &address, bytes)) {
            table[fd].own = true;
            descriptors_make_own((int)arguments[0], FILE_SOCKET, table[fd].object);
        }
}

Handling descriptors_before(Task *task)
{
    const UWord *arguments = task->request.arguments;
    switch (task->request.number) {
    case __NR_connect:
        note_connection(arguments);
        break;
    case __NR_close:
        keep_files_in_use((uint32_t)arguments[0], (uint32_t)arguments[0]);
        break;
    case __NR_dup2:
    case __NR_dup3:
        keep_files_in_use((uint32_t)arguments[1], (uint32_t)arguments[1]);
        break;
    case __NR_close_range:
        keep_files_in_use((uint32_t)arguments[0], (uint32_t)arguments[1]);
        break;
    default:
        break;
    }
    return PASSED_ON;
}

static void note_success(const Request *request)
{
    const UWord *arguments = request->arguments;
    int fd = (int)arguments[0], result = (int)request->result;
    switch (request->number) {
    case __NR_pipe:
    case __NR_pipe2:
    case __NR_socketpair: {
        bool is_pipe = request->number != __NR_socketpair;
        const int *ends = (const int *)arguments[is_pipe ? 0 : 3];
        FileObject object = descriptors_new_object();
        descriptors_make_own(ends[0], is_pipe ? FILE_PIPE : FILE_SOCKET, object);
        descriptors_make_own(ends[1], is_pipe ? FILE_PIPE : FILE_SOCKET, object);
        break;
    }
    case __NR_eventfd:
    case __NR_eventfd2:
    case __NR_timerfd_create:
        descriptors_make_own(result, FILE_EVENTS, descriptors_new_object());
        break;
    case __NR_epoll_create:
    case __NR_epoll_create1:
        descriptors_make_own(result, FILE_EVENTS, EPOLL_OBJECT);
        break;
    case __NR_signalfd:
    case __NR_signalfd4:
        descriptors_make_own(result, FILE_EVENTS, SIGNALS_OBJECT);
        break;
    case __NR_open:
    case __NR_openat:
        /* A FIFO that has never had a writer is at its end, but poll does not say so. */
        if (arguments[request->number == __NR_open ? 1 : 2] & O_NONBLOCK &&
            descriptors_find(result)->kind == FILE_PIPE)
            descriptors_find(result)->kind = FILE_DEVICE;
        break;
    case __NR_inotify_init:
    case __NR_inotify_init1:
        descriptors_find(result)->kind = FILE_EVENTS;
        break;
    case __NR_epoll_ctl:
        if ((int)arguments[1] == EPOLL_CTL_ADD && is_outside((int)arguments[2]))
            descriptors_find(fd)->watches_outside = true;
        break;
    case __NR_listen:
        descriptors_find(fd)->listens = true;
        if (!descriptors_find(fd)->object)
            descriptors_find(fd)->object = descriptors_new_object();
        break;
    case __NR_accept:
    case __NR_accept4:
        if (descriptors_find(fd)->own)
            descriptors_make_own(result, FILE_SOCKET, descriptors_find(fd)->object);
        break;
    case __NR_fcntl:
        if ((int)arguments[1] == F_DUPFD || (int)arguments[1] == F_DUPFD_CLOEXEC)
            duplicate(fd, result);
        break;
    case __NR_dup:
    case __NR_dup2:
    case __NR_dup3:
        duplicate(fd, result);
        break;
    case __NR_close_range:
        if (!(arguments[2] & CLOSE_RANGE_CLOEXEC))
            forget((uint32_t)arguments[0], (uint32_t)arguments[1]);
        break;
    default:
        break;
    }
}

/* False if the call used no own descriptor. */
static bool find_changed_object(const Request *request, FileObject *changed)
{
    const VgtSyscall *known = vgt_syscall(request->number);
    int count = 0;
    for (size_t i = 0; known && known->arguments[i]; i++) {
        uint32_t fd = (uint32_t)request->arguments[i];
        if (known->arguments[i] == VGT_ARGUMENT_DESCRIPTOR && fd < table_size && table[fd].own)
            *changed = count++ ? ANY_OBJECT : table[fd].object;
    }
    if (request->number != __NR_close_range)
        return count;
    *changed = ANY_OBJECT;
    return true;
}

void descriptors_after(Task *task)
{
    const Request *request = &task->request;
    FileObject changed = ANY_OBJECT;
    bool others_may_be_ready = scheduler_first_waiting() && find_changed_object(request, &changed);
    if (request->number == __NR_close)
        forget((uint32_t)request->arguments[0], (uint32_t)request->arguments[0]);
    else if (request->result >= 0)
        note_success(request);
    if (others_may_be_ready)
        scheduler_check_own_descriptors(changed, VGT_WOKEN_BY_THREAD);
}

void descriptors_before_fork(void)
{
    for (size_t fd = 0; fd < table_size; fd++)
        if (table[fd].kind == FILE_PIPE || table[fd].kind == FILE_SOCKET)
            table[fd].own = false;
}
