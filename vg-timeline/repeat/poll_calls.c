/* Each of these becomes a modelled wait for readiness, then the same call without a time-out. */
#include "repeat/calls.h"

#include <sys/select.h>

#include "repeat/descriptors.h"
#include "repeat/inputs.h"
#include "repeat/scheduler.h"
#include "tool/amd64.h"
#include "tool/system.h"

enum {
    SELECT_SETS = 3,
    WORD_BITS = 64
};

bool poll_calls_await(Task *task, Wait *wait)
{
    wait->woken = VGT_WOKEN_BY_THREAD;
    if (descriptors_own_are_ready(wait->descriptors, wait->descriptor_count))
        return true;
    if (!scheduler_wait(task, wait))
        return false;
    if (wait->woken == VGT_WOKEN_BY_OUTSIDE)
        inputs_note(VGT_INPUT_OUTSIDE_IO);
    return true;
}

/* `attempt` makes the call without waiting. */
static Handling wait_and_attempt(Task *task, Wait *wait, long (*attempt)(const Task *, Wait *))
{
    wait->reason = VGT_WAIT_POLL;
    if (descriptors_include_outside(wait->descriptors, wait->descriptor_count))
        inputs_note(VGT_INPUT_OUTSIDE_IO);
    for (;;) {
        if (!poll_calls_await(task, wait))
            return CUT_OFF;
        /* The signal is pending, so the real call unblocks it and returns at once. */
        if (wait->woken == VGT_WOKEN_BY_SIGNAL)
            return FOR_KERNEL;
        long result = attempt(task, wait);
        if (result || wait->woken == VGT_WOKEN_BY_TIME) {
            wait_store_remaining(wait);
            return answer(task, result);
        }
    }
}

/* Each is false if the call is for the kernel: it does not wait, or is invalid. */
static bool set_duration(Wait *wait, uint64_t duration)
{
    wait->deadline = deadline_after(duration);
    return duration != 0;
}

static bool set_milliseconds(Wait *wait, UWord timeout)
{
    return (int)timeout < 0 || set_duration(wait, (uint64_t)(int)timeout * MILLISECOND);
}

static bool set_timespec(Wait *wait, UWord address)
{
    uint64_t duration;
    return !address || (time_from_timespec(address, &duration) && set_duration(wait, duration));
}

static bool set_timeval(Wait *wait, UWord address)
{
    uint64_t duration;
    return !address || (time_from_timeval(address, &duration) && set_duration(wait, duration));
}

static bool set_mask(Wait *wait, UWord address, UWord bytes)
{
    wait->replaces_mask = address != 0;
    return !address || (bytes == sizeof wait->mask && program_read(address, &wait->mask, bytes));
}

static Handling without_waiting(const Wait *wait)
{
    if (descriptors_include_outside(wait->descriptors, wait->descriptor_count))
        inputs_note(VGT_INPUT_OUTSIDE_IO);
    return FOR_KERNEL;
}

static long attempt_poll(const Task *task, Wait *wait)
{
    return KERNEL(poll, task->request.arguments[0], wait->descriptor_count, 0);
}

static Handling model_poll(Task *task)
{
    const UWord *arguments = task->request.arguments;
    Wait wait = {.deadline = NO_DEADLINE, .descriptor_count = (uint32_t)arguments[1]};
    size_t bytes = wait.descriptor_count * sizeof(struct pollfd);
    if (wait.descriptor_count > (size_t)VG_(fd_hard_limit))
        return FOR_KERNEL;
    /* A copy, since other threads run while this one waits. */
    wait.descriptors = host_alloc(bytes);
    Handling handling = FOR_KERNEL;
    if (program_read(arguments[0], wait.descriptors, bytes)) {
        bool is_ppoll = task->request.number == __NR_ppoll;
        wait.remaining_timespec = is_ppoll ? arguments[2] : 0;
        bool waits = is_ppoll ? set_timespec(&wait, arguments[2]) &&
                                    set_mask(&wait, arguments[3], arguments[4])
                              : set_milliseconds(&wait, arguments[2]);
        handling = waits ? wait_and_attempt(task, &wait, attempt_poll) : without_waiting(&wait);
    }
    host_free(wait.descriptors, bytes);
    return handling;
}

static long attempt_epoll(const Task *task, Wait *wait)
{
    const UWord *arguments = task->request.arguments;
    return KERNEL(epoll_wait, arguments[0], arguments[1], arguments[2], 0);
}

static Handling model_epoll(Task *task)
{
    const UWord *arguments = task->request.arguments;
    UWord number = task->request.number;
    struct pollfd set = {.fd = (int)arguments[0], .events = POLLIN};
    Wait wait = {.deadline = NO_DEADLINE, .descriptors = &set, .descriptor_count = 1};
    bool waits = number == __NR_epoll_pwait2 ? set_timespec(&wait, arguments[3])
                                             : set_milliseconds(&wait, arguments[3]);
    if (!waits || (int)arguments[2] <= 0 || descriptors_find(set.fd)->kind != FILE_EVENTS ||
        (number != __NR_epoll_wait && !set_mask(&wait, arguments[4], arguments[5])))
        return without_waiting(&wait);
    return wait_and_attempt(task, &wait, attempt_epoll);
}

static size_t select_set_bytes(const UWord *arguments)
{
    return ((uint32_t)arguments[0] + WORD_BITS - 1) / WORD_BITS * sizeof(uint64_t);
}

static long attempt_select(const Task *task, Wait *wait)
{
    /* On copies, because a select that finds nothing empties the sets. */
    const UWord *arguments = task->request.arguments;
    size_t bytes = select_set_bytes(arguments);
    char *copies = host_alloc(SELECT_SETS * bytes);
    for (size_t set = 0; set < SELECT_SETS; set++)
        if (arguments[1 + set])
            program_read(arguments[1 + set], copies + set * bytes, bytes);
    long result = KERNEL(select, arguments[0], copies, copies + bytes, copies + 2 * bytes,
                         &(struct timeval){0});
    if (result > 0 || (!result && wait->woken == VGT_WOKEN_BY_TIME))
        for (size_t set = 0; set < SELECT_SETS; set++)
            if (arguments[1 + set] &&
                !program_write(arguments[1 + set], copies + set * bytes, bytes))
                result = -EFAULT;
    host_free(copies, SELECT_SETS * bytes);

    /* poll reports errors and hang-ups unasked. Those that select ignores must not wake it again.
     */
    if (!result && KERNEL(poll, wait->descriptors, wait->descriptor_count, 0) > 0)
        for (struct pollfd *entry = wait->descriptors;
             entry < wait->descriptors + wait->descriptor_count; entry++) {
            int selected = entry->events | (entry->events & POLLIN ? POLLHUP : 0) |
                           (entry->events & (POLLIN | POLLOUT) ? POLLERR : 0);
            if (entry->revents && !(entry->revents & selected))
                entry->fd = -1;
        }
    return result;
}

/* Fills `wait->descriptors`, which has room for every descriptor that the sets can name. */
static bool list_selected(Wait *wait, const UWord *arguments)
{
    static const short events[SELECT_SETS] = {POLLIN, POLLOUT, POLLPRI};
    for (int set = 0; set < SELECT_SETS; set++)
        if (arguments[1 + set] &&
            !program_can_read(arguments[1 + set], select_set_bytes(arguments)))
            return false;
    for (int fd = 0; fd < (int)arguments[0]; fd++) {
        struct pollfd wanted = {.fd = fd};
        for (int set = 0; set < SELECT_SETS; set++) {
            const uint64_t *bits = (const uint64_t *)arguments[1 + set];
            if (bits && bits[fd / WORD_BITS] >> fd % WORD_BITS & 1)
                wanted.events = (short)(wanted.events | events[set]);
        }
        if (wanted.events)
            wait->descriptors[wait->descriptor_count++] = wanted;
    }
    return true;
}

static bool set_pselect_mask(Wait *wait, UWord address)
{
    UWord mask_and_size[2] = {0};
    return (!address || program_read(address, mask_and_size, sizeof mask_and_size)) &&
           set_mask(wait, mask_and_size[0], mask_and_size[1]);
}

static Handling model_select(Task *task)
{
    const UWord *arguments = task->request.arguments;
    int limit = (int)arguments[0];
    if (limit < 0 || limit > VG_MAX(VG_(fd_hard_limit), FD_SETSIZE))
        return PASSED_ON;
    size_t bytes = (size_t)limit * sizeof(struct pollfd);
    Wait wait = {.deadline = NO_DEADLINE, .descriptors = host_alloc(bytes)};
    Handling handling = FOR_KERNEL;
    if (list_selected(&wait, arguments)) {
        bool is_pselect = task->request.number == __NR_pselect6;
        *(is_pselect ? &wait.remaining_timespec : &wait.remaining_timeval) = arguments[4];
        bool waits =
            is_pselect ? set_timespec(&wait, arguments[4]) && set_pselect_mask(&wait, arguments[5])
                       : set_timeval(&wait, arguments[4]);
        handling = waits ? wait_and_attempt(task, &wait, attempt_select) : without_waiting(&wait);
    }
    host_free(wait.descriptors, bytes);
    return handling;
}

Handling poll_calls_before(Task *task)
{
    switch (task->request.number) {
    case __NR_poll:
    case __NR_ppoll:
        return model_poll(task);
    case __NR_epoll_wait:
    case __NR_epoll_pwait:
    case __NR_epoll_pwait2:
        return model_epoll(task);
    case __NR_select:
    case __NR_pselect6:
        return model_select(task);
    default:
        return PASSED_ON;
    }
}
