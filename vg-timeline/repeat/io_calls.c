/* A blocking read waits in the model until it would not block. A blocking write goes out in pieces
 * that cannot block. The only thread of a process with nothing else to wake it needs neither. */
#include "repeat/calls.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/limits.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "repeat/children.h"
#include "repeat/descriptors.h"
#include "repeat/inputs.h"
#include "repeat/scheduler.h"
#include "tool/amd64.h"
#include "tool/system.h"

/* How long in all, in real time, every thread waits for one outside reader, so that its pace does
 * not change their order. */
#define READER_PATIENCE (500 * MILLISECOND)

enum {
    MAX_PIECES = 1024,
    WITHOUT_WAITING = 8 /* RWF_NOWAIT */
};

static bool is_ready(struct pollfd *descriptor, int milliseconds)
{
    return KERNEL(poll, descriptor, 1, milliseconds) != 0;
}

/* False too if the call will fail at once for the way in which the file was opened. */
static bool blocks(int fd, int wrong_mode, UWord message_flags)
{
    long flags = KERNEL(fcntl, fd, F_GETFL);
    return flags >= 0 && !(flags & O_NONBLOCK) && (flags & O_ACCMODE) != wrong_mode &&
           !(message_flags & (MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB));
}

static Wait wait_for(struct pollfd *descriptor, VgtWaitReason reason, int timeout_option)
{
    Wait wait = {.reason = reason,
                 .deadline = NO_DEADLINE,
                 .descriptors = descriptor,
                 .descriptor_count = 1,
                 .when_interrupted = RESTARTS_IF_ASKED};
    struct timeval timeout = {0};
    if (descriptors_find(descriptor->fd)->kind == FILE_SOCKET)
        KERNEL(getsockopt, descriptor->fd, SOL_SOCKET, timeout_option, &timeout,
               &(socklen_t){sizeof timeout});
    if (timeout.tv_sec || timeout.tv_usec) {
        wait.deadline = deadline_after((uint64_t)timeout.tv_sec * SECOND +
                                       (uint64_t)timeout.tv_usec * MICROSECOND);
        wait.when_interrupted = FAILS;
    }
    return wait;
}

static Handling await_input(Task *task, Wait *wait)
{
    struct pollfd *source = wait->descriptors;
    do {
        if (!poll_calls_await(task, wait))
            return CUT_OFF;
        if (wait->woken == VGT_WOKEN_BY_TIME && !deadline_remaining(wait->deadline) &&
            !is_ready(source, 0))
            return answer(task, -EAGAIN);
    } while (!is_ready(source, 0));
    const UWord *arguments = task->request.arguments;
    if (source->fd == (int)arguments[0])
        return FOR_KERNEL;
    /* Valgrind would refuse the duplicate. */
    return answer(task, KERNEL_WITH_SIX((long)task->request.number, source->fd, arguments[1],
                                        arguments[2], arguments[3], arguments[4], arguments[5], 0));
}

static Handling model_read(Task *task, UWord message_flags, bool accepts)
{
    Request *request = &task->request;
    struct pollfd source = {.fd = (int)request->arguments[0], .events = POLLIN};
    Descriptor descriptor = *descriptors_find(source.fd);
    if (descriptor.kind < FILE_DEVICE)
        return FOR_KERNEL;
    if (!descriptor.own)
        inputs_note(VGT_INPUT_OUTSIDE_IO);
    /* Reading a listener, or accepting on anything else, fails at once. */
    int listens = descriptor.listens;
    if (accepts)
        KERNEL(getsockopt, source.fd, SOL_SOCKET, SO_ACCEPTCONN, &listens,
               &(socklen_t){sizeof listens});
    if (!blocks(source.fd, O_WRONLY, message_flags) || accepts != (bool)listens)
        return FOR_KERNEL;

    Wait wait = wait_for(&source, VGT_WAIT_READ, SO_RCVTIMEO);
    /* A terminal's read has rules of its own, such as timers and job control. */
    if (descriptor.kind == FILE_DEVICE ||
        (!descriptor.own && wait.deadline.time == NEVER && scheduler_is_alone())) {
        scheduler_record_outside_wait(VGT_WAIT_READ);
        request->expectation = is_ready(&source, 0) ? SHOULD_NOT_WAIT : MAY_WAIT;
        return FOR_KERNEL;
    }
    descriptors_begin_use(task, &source);
    Handling handling = await_input(task, &wait);
    descriptors_end_use(task);
    request->expectation = message_flags & MSG_WAITALL ? MAY_WAIT : SHOULD_NOT_WAIT;
    return handling;
}

/* Drops `bytes` from the front of a message whose pieces are the recorder's own copy. */
static void advance(struct msghdr *message, size_t bytes)
{
    message->msg_control = NULL;
    message->msg_controllen = 0;
    while (message->msg_iovlen && bytes >= message->msg_iov->iov_len) {
        bytes -= message->msg_iov->iov_len;
        message->msg_iov++;
        message->msg_iovlen--;
    }
    if (message->msg_iovlen) {
        message->msg_iov->iov_base = (char *)message->msg_iov->iov_base + bytes;
        message->msg_iov->iov_len -= bytes;
    }
}

static long write_without_waiting(int fd, const struct msghdr *message, UWord flags)
{
    const Descriptor *descriptor = descriptors_find(fd);
    if (descriptor->kind == FILE_SOCKET)
        return KERNEL(sendmsg, fd, message, flags | MSG_DONTWAIT);
    long result =
        KERNEL(pwritev2, fd, message->msg_iov, message->msg_iovlen, -1, 0, WITHOUT_WAITING);
    /* Pipes take that flag from Linux 6.4. The mode can be changed only where nobody shares it. */
    if (result != -EOPNOTSUPP || !descriptor->own)
        return result;
    long mode = KERNEL(fcntl, fd, F_GETFL);
    KERNEL(fcntl, fd, F_SETFL, mode | O_NONBLOCK);
    result = KERNEL(writev, fd, message->msg_iov, message->msg_iovlen);
    KERNEL(fcntl, fd, F_SETFL, mode);
    return result;
}

/* False if the reader may itself be waiting for one of this process's threads. */
static bool reader_is_independent(void)
{
    for (const Task *task = scheduler_first_waiting(); task; task = task->next_waiting)
        if (descriptors_include_outside(task->wait->descriptors, task->wait->descriptor_count))
            return false;
    return !children_may_exist();
}

static bool await_room(Task *task, Wait *wait)
{
    struct pollfd *target = wait->descriptors;
    Descriptor descriptor = *descriptors_find(target->fd);
    if (!descriptor.own && descriptor.stalled < READER_PATIENCE && reader_is_independent()) {
        uint64_t start = system_now();
        bool has_room =
            is_ready(target, (int)((READER_PATIENCE - descriptor.stalled) / MILLISECOND));
        descriptors_find(target->fd)->stalled += has_room ? system_now() - start : READER_PATIENCE;
        if (has_room)
            return true;
    }
    /* What has been written so far may be what the reader waits for. */
    scheduler_check_own_descriptors(descriptor.object, VGT_WOKEN_BY_THREAD);
    return poll_calls_await(task, wait);
}

/* An unconnected datagram socket is ready even when its receiver is full. */
static bool await_retry(Task *task, Wait wait)
{
    wait.descriptor_count = 0;
    wait.deadline = deadline_after(MILLISECOND);
    return scheduler_wait(task, &wait);
}

static Handling write_in_pieces(Task *task, struct pollfd *target, struct msghdr *message,
                                UWord flags)
{
    Wait wait = wait_for(target, VGT_WAIT_WRITE, SO_SNDTIMEO);
    for (;;) {
        long result = write_without_waiting(target->fd, message, flags);
        if (result >= 0) {
            wait.partial_result += result;
            advance(message, (size_t)result);
            if (!message->msg_iovlen)
                return answer(task, wait.partial_result);
        } else if (result == -EOPNOTSUPP && !wait.partial_result) {
            return PASSED_ON;
        } else if (result != -EAGAIN || !deadline_remaining(wait.deadline)) {
            task->must_check_signals |= result == -EPIPE;
            return answer(task, wait.partial_result ? wait.partial_result : result);
        } else if (message->msg_name && is_ready(target, 0) ? !await_retry(task, wait)
                                                            : !await_room(task, &wait)) {
            return CUT_OFF;
        }
    }
}

/* Describes any of the calls that write as a message. `single` holds a lone piece. */
static bool describe_write(const Request *request, struct msghdr *message, struct iovec *single)
{
    const UWord *arguments = request->arguments;
    *single = (struct iovec){(void *)arguments[1], arguments[2]};
    *message = (struct msghdr){.msg_iov = single, .msg_iovlen = 1};
    switch (request->number) {
    case __NR_sendto:
        message->msg_name = (void *)arguments[4];
        message->msg_namelen = (socklen_t)arguments[5];
        return true;
    case __NR_write:
        return arguments[2] != 0;
    case __NR_writev:
        message->msg_iov = (struct iovec *)arguments[1];
        message->msg_iovlen = (uint32_t)arguments[2];
        break;
    default:
        if (!program_read(arguments[1], message, sizeof *message))
            return false;
    }
    return message->msg_iovlen && message->msg_iovlen <= MAX_PIECES &&
           program_can_read((Addr)message->msg_iov, message->msg_iovlen * sizeof(struct iovec));
}

/* Only an eventfd fills up. Its relatives are never writable, and refuse a write at once. */
static bool is_full_counter(struct pollfd *target)
{
    enum {
        LINK_BYTES = sizeof "anon_inode:[eventfd]"
    };
    if (is_ready(target, 0))
        return false;
    char path[sizeof "/proc/self/fd/2147483647"], link[LINK_BYTES] = {0};
    VG_(sprintf)(path, "/proc/self/fd/%d", target->fd);
    VG_(readlink)(path, link, sizeof link - 1);
    return !VG_(strcmp)(link, "anon_inode:[eventfd]");
}

static Handling model_write(Task *task, UWord flags, bool needs_socket)
{
    Request *request = &task->request;
    struct pollfd target = {.fd = (int)request->arguments[0], .events = POLLOUT};
    Descriptor descriptor = *descriptors_find(target.fd);
    if (descriptor.kind < FILE_DEVICE || !blocks(target.fd, O_RDONLY, flags))
        return FOR_KERNEL;

    while (descriptor.kind == FILE_EVENTS && is_full_counter(&target)) {
        Wait wait = wait_for(&target, VGT_WAIT_WRITE, SO_SNDTIMEO);
        if (!poll_calls_await(task, &wait))
            return CUT_OFF;
    }
    struct msghdr message;
    struct iovec single;
    bool in_pieces =
        descriptor.kind == FILE_SOCKET || (descriptor.kind == FILE_PIPE && !needs_socket);
    if (!in_pieces || (!descriptor.own && scheduler_is_alone()) ||
        !describe_write(request, &message, &single)) {
        bool fits = request->number == __NR_write && request->arguments[2] <= PIPE_BUF;
        request->expectation = fits && is_ready(&target, 0) ? SHOULD_NOT_WAIT : MAY_WAIT;
        return FOR_KERNEL;
    }
    size_t bytes = message.msg_iovlen * sizeof(struct iovec);
    struct iovec *pieces = VG_(memcpy)(host_alloc(bytes), message.msg_iov, bytes);
    message.msg_iov = pieces;
    descriptors_begin_use(task, &target);
    Handling handling = write_in_pieces(task, &target, &message, flags);
    descriptors_end_use(task);
    host_free(pieces, bytes);
    return handling;
}

Handling io_calls_before(Task *task)
{
    const UWord *arguments = task->request.arguments;
    switch (task->request.number) {
    case __NR_read:
    case __NR_readv:
        return arguments[2] ? model_read(task, 0, false) : FOR_KERNEL;
    case __NR_preadv2:
        /* Only without an offset and flags is it a readv. */
        return arguments[2] && (long)arguments[3] == -1 && !arguments[5]
                   ? model_read(task, 0, false)
                   : FOR_KERNEL;
    case __NR_recvfrom:
    case __NR_recvmmsg:
    case __NR_recvmsg:
        if (descriptors_find((int)arguments[0])->kind != FILE_SOCKET)
            return FOR_KERNEL;
        return model_read(task, arguments[task->request.number == __NR_recvmsg ? 2 : 3], false);
    case __NR_accept:
    case __NR_accept4:
        return model_read(task, 0, true);
    case __NR_write:
    case __NR_writev:
        return model_write(task, 0, false);
    case __NR_sendto:
        return model_write(task, arguments[3], true);
    case __NR_sendmsg:
        return model_write(task, arguments[2], true);
    default:
        return PASSED_ON;
    }
}
