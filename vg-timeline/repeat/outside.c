#include "repeat/outside.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "repeat/scheduler.h"
#include "repeat/signal_routing.h"
#include "tool/amd64.h"

/* Of real time, between looks at what no descriptor announces. */
#define FIRST_PAUSE (50 * MICROSECOND)
#define LONGEST_PAUSE (5 * MILLISECOND)

static struct pollfd *watched;
static size_t watched_capacity, watched_count;
static struct timespec timeout;
static SignalSet sleep_mask, pending_at_check;
static int signal_fd = -1;

void outside_check(bool release_signals)
{
    /* Signals first: a child's SIGCHLD must never be seen before the end that it announces. */
    pending_at_check = signal_routing_pending();
    bool woke = false;
    for (Task *task = scheduler_first_waiting(), *next; task; task = next) {
        next = task->next_waiting;
        const Wait *wait = task->wait;
        if ((wait->descriptor_count &&
             KERNEL(poll, wait->descriptors, wait->descriptor_count, 0)) ||
            (wait->outside_is_ready && wait->outside_is_ready(task))) {
            scheduler_wake(task, VGT_WOKEN_BY_OUTSIDE);
            woke = true;
        }
    }
    if (pending_at_check && (release_signals || !woke))
        signal_routing_offer(pending_at_check & signal_bit(SIGCHLD));
}

static void watch(struct pollfd descriptor)
{
    watched = array_reserve(watched, &watched_capacity, watched_count + 1, sizeof *watched);
    watched[watched_count++] = descriptor;
}

static bool watch_new_signals(void)
{
    SignalSet fresh = ~pending_at_check;
    long fd = KERNEL(signalfd4, signal_fd, &fresh, sizeof fresh, SFD_CLOEXEC);
    if (fd < 0)
        return false;
    if (signal_fd < 0)
        signal_fd = VG_(safe_fd)((Int)fd);
    watch((struct pollfd){.fd = signal_fd, .events = POLLIN});
    return true;
}

void outside_prepare_sleep(const Task *task, uint64_t longest, unsigned round)
{
    watched_count = 0;
    bool must_look_again = !watch_new_signals();
    for (const Task *other = scheduler_first_task(); other; other = other->next) {
        must_look_again |= other->state == AWAY;
        if (other->state != WAITING)
            continue;
        must_look_again |= other->wait->outside_is_ready != NULL;
        for (size_t i = 0; i < other->wait->descriptor_count; i++)
            watch(other->wait->descriptors[i]);
    }
    if (must_look_again)
        longest = VG_MIN(longest, VG_MIN(FIRST_PAUSE << VG_MIN(round, 16), LONGEST_PAUSE));
    timeout = time_as_timespec(longest);
    sleep_mask = ~signal_routing_that_stop(task);
}

void outside_sleep(void)
{
    /* ppoll refuses more descriptors than the process may have, which duplicates can add up to. */
    if (KERNEL(ppoll, watched, watched_count, &timeout, &sleep_mask, sizeof sleep_mask) == -EINVAL)
        KERNEL(poll, NULL, 0, 1);
}

void outside_after_fork(void)
{
    /* Its mask would be shared with the parent. */
    if (signal_fd >= 0)
        VG_(close)(signal_fd);
    signal_fd = -1;
}
