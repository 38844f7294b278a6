#include "repeat/futex.h"

#include <linux/futex.h>
#include <linux/mman.h>

#include "repeat/identity.h"
#include "repeat/inputs.h"
#include "repeat/scheduler.h"
#include "tool/amd64.h"
#include "tool/system.h"

/* Of real time. Another process can wake a futex without changing it, which only the kernel sees;
 * waking for no reason is always allowed. */
#define SPURIOUS_WAKE_INTERVAL (500 * MILLISECOND)

enum {
    MAX_ROBUST_LOCKS = 2048
};

typedef struct SharedRange {
    struct SharedRange *next;
    Addr start, end;
} SharedRange;

static SharedRange *shared_ranges;

/* Whether other processes can use the word. */
static bool is_shared(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (segment && segment->kind == SkShmC)
        return true;
    for (const SharedRange *range = shared_ranges; range; range = range->next)
        if (address >= range->start && address < range->end)
            return true;
    return false;
}

static void forget_ranges_within(Addr start, Addr end)
{
    for (SharedRange **link = &shared_ranges, *range; (range = *link);)
        if (range->start >= start && range->end <= end) {
            *link = range->next;
            host_free(range, sizeof *range);
        } else {
            link = &range->next;
        }
}

static Task *next_waiter(Task *from, Addr address, uint32_t bits)
{
    while (from && !(from->wait->futex == address && from->wait->futex_bits & bits))
        from = from->next_waiting;
    return from;
}

static int wake(Addr address, int count, uint32_t bits)
{
    int woken = 0;
    for (Task *task = scheduler_first_waiting(), *next;
         woken < count && (task = next_waiter(task, address, bits)); task = next, woken++) {
        next = task->next_waiting;
        scheduler_wake(task, VGT_WOKEN_BY_THREAD);
    }
    return woken;
}

static long wake_everywhere(Addr address, int count, uint32_t bits, bool shared)
{
    /* The kernel wakes one waiter even when asked for none. */
    count = VG_MAX(count, 1);
    long woken = wake(address, count, bits);
    if (shared && woken < count) {
        long others = KERNEL(futex, address, FUTEX_WAKE_BITSET, count - woken, 0, 0, bits);
        woken += VG_MAX(others, 0);
    }
    return woken;
}

static int requeue(Addr from, Addr to, int count)
{
    int moved = 0;
    Task *task;
    while (from != to && moved < count &&
           (task = next_waiter(scheduler_first_waiting(), from, FUTEX_BITSET_MATCH_ANY))) {
        task->wait->futex = to;
        task->wait->outside_is_ready = NULL;
        scheduler_requeue(task);
        moved++;
    }
    return moved;
}

static bool shared_word_changed(const Task *task)
{
    uint32_t value;
    return !program_read(task->wait->futex, &value, sizeof value) ||
           value != task->wait->futex_value || system_now() >= task->wait->spurious_wake_time;
}

static VgtWaitReason reason_for(Addr address)
{
    for (const Task *task = scheduler_first_task(); task; task = task->next)
        if (task->clear_on_exit == address)
            return VGT_WAIT_THREAD;
    return VGT_WAIT_FUTEX;
}

/* False if the time-out is invalid. `clock` is negative for a relative one. */
static bool prepare_wait(const Task *task, Wait *wait, int clock)
{
    const UWord *arguments = task->request.arguments;
    *wait = (Wait){.reason = reason_for(arguments[0]),
                   .deadline = NO_DEADLINE,
                   .futex = arguments[0],
                   .futex_bits = FUTEX_BITSET_MATCH_ANY,
                   .when_interrupted = arguments[3] ? FAILS : RESTARTS_IF_ASKED};
    uint64_t time;
    if (!arguments[3])
        return true;
    if (!time_from_timespec(arguments[3], &time))
        return false;
    wait->deadline = clock < 0 ? deadline_after(time) : deadline_at(clock, time, task->calendar);
    return true;
}

static bool await_word(Task *task, Wait *wait, uint32_t value, bool shared)
{
    wait->futex_value = value;
    if (shared) {
        wait->outside_is_ready = shared_word_changed;
        wait->spurious_wake_time = system_now() + SPURIOUS_WAKE_INTERVAL;
    }
    if (!scheduler_wait(task, wait))
        return false;
    if (wait->woken == VGT_WOKEN_BY_OUTSIDE)
        inputs_note(VGT_INPUT_OUTSIDE_IO);
    return true;
}

static Handling wait_on(Task *task, uint32_t value, uint32_t bits, int clock, bool shared)
{
    Wait wait;
    if (!bits || !prepare_wait(task, &wait, clock))
        return FOR_KERNEL;
    if (value != (uint32_t)task->request.arguments[2])
        return answer(task, -EAGAIN);
    wait.futex_bits = bits;

    if (shared && wait.deadline.time == NEVER && !scheduler_first_task()->next) {
        inputs_note(VGT_INPUT_OUTSIDE_IO);
        scheduler_record_outside_wait(VGT_WAIT_FUTEX);
        task->request.expectation = MAY_WAIT;
        return FOR_KERNEL;
    }
    if (!await_word(task, &wait, value, shared))
        return CUT_OFF;
    return answer(task, wait.woken == VGT_WOKEN_BY_TIME ? -ETIMEDOUT : 0);
}

/* Priority inheritance means nothing while threads take turns, which leaves a plain lock. */
static Handling lock(Task *task, int clock, bool only_try, bool shared)
{
    Addr address = task->request.arguments[0];
    volatile uint32_t *word = (uint32_t *)address;
    uint32_t id = (uint32_t)identity_for_program(task->real_id);
    Wait wait = {0};
    if (!only_try && !prepare_wait(task, &wait, clock))
        return answer(task, -EINVAL);
    wait.when_interrupted = RESTARTS;
    for (;;) {
        uint32_t old = *word, owner = old & FUTEX_TID_MASK;
        bool others_wait = next_waiter(scheduler_first_waiting(), address, FUTEX_BITSET_MATCH_ANY);
        uint32_t taken = id | (old & FUTEX_OWNER_DIED) | (others_wait ? FUTEX_WAITERS : 0);
        if (owner == id)
            return answer(task, -EDEADLK);
        if (owner && (only_try || wait.woken == VGT_WOKEN_BY_TIME))
            return answer(task, only_try ? -EAGAIN : -ETIMEDOUT);
        if (!__sync_bool_compare_and_swap(word, old, owner ? old | FUTEX_WAITERS : taken))
            continue;
        if (!owner)
            return answer(task, 0);
        if (!await_word(task, &wait, old | FUTEX_WAITERS, shared))
            return CUT_OFF;
    }
}

static Handling unlock(Task *task)
{
    uint32_t *word = (uint32_t *)task->request.arguments[0];
    if ((*word & FUTEX_TID_MASK) != (uint32_t)identity_for_program(task->real_id))
        return answer(task, -EPERM);
    *word = 0;
    wake((Addr)word, 1, FUTEX_BITSET_MATCH_ANY);
    return answer(task, 0);
}

static int32_t signed_field(uint32_t encoded, unsigned shift)
{
    return (int32_t)(encoded >> shift << 20) >> 20;
}

static Handling wake_with_operation(Task *task)
{
    const UWord *arguments = task->request.arguments;
    uint32_t encoded = (uint32_t)arguments[5];
    int32_t old, against = signed_field(encoded, 0);
    if (!program_read(arguments[4], &old, sizeof old))
        return FOR_KERNEL;
    /* The kernel does the operation, and finds nobody to wake. */
    long result = KERNEL(futex, arguments[0], arguments[1], 0, 0, arguments[4], encoded);
    if (result < 0)
        return answer(task, result);
    const bool holds[] = {[FUTEX_OP_CMP_EQ] = old == against,  [FUTEX_OP_CMP_NE] = old != against,
                          [FUTEX_OP_CMP_LT] = (old < against), [FUTEX_OP_CMP_LE] = old <= against,
                          [FUTEX_OP_CMP_GT] = (old > against), [FUTEX_OP_CMP_GE] = old >= against};
    result = wake_everywhere(arguments[0], (int)arguments[2], FUTEX_BITSET_MATCH_ANY, false);
    if (holds[encoded >> 24 & 0xf])
        result += wake_everywhere(arguments[4], (int)arguments[3], FUTEX_BITSET_MATCH_ANY, false);
    return answer(task, result);
}

static Handling model_private_only(Task *task, int operation, uint32_t value)
{
    const UWord *arguments = task->request.arguments;
    switch (operation) {
    case FUTEX_CMP_REQUEUE:
    case FUTEX_REQUEUE: {
        if ((int)arguments[2] < 0 || (int)arguments[3] < 0)
            return FOR_KERNEL;
        if (operation == FUTEX_CMP_REQUEUE && value != (uint32_t)arguments[5])
            return answer(task, -EAGAIN);
        int woken = wake(arguments[0], (int)arguments[2], FUTEX_BITSET_MATCH_ANY);
        return answer(task, woken + requeue(arguments[0], arguments[4], (int)arguments[3]));
    }
    case FUTEX_WAKE_OP:
        return wake_with_operation(task);
    default:
        return PASSED_ON;
    }
}

/* The kernel serves a lock that other processes use, unless it holds ids that the kernel lacks. */
static Handling model_lock(Task *task, int operation, int clock, bool shared)
{
    if ((shared && !options.seeded) ||
        !VG_(am_is_valid_for_client)(task->request.arguments[0], sizeof(uint32_t), VKI_PROT_WRITE))
        return PASSED_ON;
    if (operation == FUTEX_UNLOCK_PI)
        return unlock(task);
    return lock(task, operation == FUTEX_LOCK_PI ? CLOCK_REALTIME : clock,
                operation == FUTEX_TRYLOCK_PI, shared);
}

Handling futex_before(Task *task)
{
    if (task->request.number != __NR_futex)
        return PASSED_ON;
    const UWord *arguments = task->request.arguments;
    Addr address = arguments[0];
    uint32_t value;
    if (address % sizeof value || !program_read(address, &value, sizeof value))
        return FOR_KERNEL;
    int operation = (int)arguments[1] & FUTEX_CMD_MASK;
    int clock = arguments[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    bool shared = !(arguments[1] & FUTEX_PRIVATE_FLAG) && is_shared(address);
    uint32_t bits = (uint32_t)arguments[5];
    switch (operation) {
    case FUTEX_WAIT:
        return wait_on(task, value, FUTEX_BITSET_MATCH_ANY, -1, shared);
    case FUTEX_WAIT_BITSET:
        return wait_on(task, value, bits, clock, shared);
    case FUTEX_WAKE:
        return answer(task,
                      wake_everywhere(address, (int)arguments[2], FUTEX_BITSET_MATCH_ANY, shared));
    case FUTEX_WAKE_BITSET:
        return answer(task,
                      bits ? wake_everywhere(address, (int)arguments[2], bits, shared) : -EINVAL);
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
    case FUTEX_TRYLOCK_PI:
    case FUTEX_UNLOCK_PI:
        return model_lock(task, operation, clock, shared);
    default:
        return shared ? PASSED_ON : model_private_only(task, operation, value);
    }
}

void futex_after(Task *task)
{
    const Request *request = &task->request;
    const UWord *arguments = request->arguments;
    Addr start = (Addr)request->result;
    if (request->result < 0)
        return;
    if (request->number == __NR_set_tid_address)
        task->clear_on_exit = arguments[0];
    if (request->number == __NR_set_robust_list)
        task->robust_list = arguments[0];
    if (request->number == __NR_munmap)
        forget_ranges_within(arguments[0], arguments[0] + VG_PGROUNDUP(arguments[1]));
    bool maps_shared = request->number == __NR_mmap && arguments[3] & MAP_SHARED;
    if (maps_shared || (request->number == __NR_mremap && is_shared(arguments[0]))) {
        SharedRange *range = host_alloc(sizeof *range);
        *range = (SharedRange){shared_ranges, start, start + arguments[maps_shared ? 1 : 2]};
        shared_ranges = range;
    }
}

static void release_robust_lock(const Task *task, Addr entry, long word_offset)
{
    /* An entry's lowest bit only says what kind of lock it is. */
    Addr address = (entry & ~(Addr)1) + (Addr)word_offset;
    uint32_t *word = (uint32_t *)address;
    if (!VG_(am_is_valid_for_client)(address, sizeof *word, VKI_PROT_WRITE) ||
        (*word & FUTEX_TID_MASK) != (uint32_t)identity_for_program(task->real_id))
        return;
    __atomic_fetch_or(word, FUTEX_OWNER_DIED, __ATOMIC_SEQ_CST);
    __atomic_fetch_and(word, ~(uint32_t)FUTEX_TID_MASK, __ATOMIC_SEQ_CST);
    wake_everywhere(address, 1, FUTEX_BITSET_MATCH_ANY, is_shared(address));
}

/* The kernel would do all this too, but at a moment of its own. */
void futex_end_task(Task *task)
{
    struct robust_list_head head;
    if (task->robust_list && program_read(task->robust_list, &head, sizeof head)) {
        Addr entry = (Addr)head.list.next, next;
        for (int count = 0; entry != task->robust_list && count < MAX_ROBUST_LOCKS &&
                            program_read(entry & ~(Addr)1, &next, sizeof next);
             entry = next, count++)
            release_robust_lock(task, entry, head.futex_offset);
        if (head.list_op_pending)
            release_robust_lock(task, (Addr)head.list_op_pending, head.futex_offset);
    }
    KERNEL(set_robust_list, NULL, sizeof head);

    KERNEL(set_tid_address, NULL);
    if (task->clear_on_exit && program_write(task->clear_on_exit, &(uint32_t){0}, sizeof(uint32_t)))
        wake_everywhere(task->clear_on_exit, 1, FUTEX_BITSET_MATCH_ANY,
                        is_shared(task->clear_on_exit));
}
