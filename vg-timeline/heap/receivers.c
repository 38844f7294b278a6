#include "heap/receivers.h"

#include "heap/calls.h"
#include "tool/system.h"

enum {
    MAX_BLOCKS_FOLLOWED = 8,
    /* A smart pointer, string or vector is returned in memory that the result points to. */
    HANDLE_WORDS = 3,
    RESULT_HIGH_HALF = 3 /* the register of this argument */
};

typedef struct {
    Account *account;
    Path *holder;
    uint64_t address, bytes;
} Journey;

static bool points_into(const Journey *journey, uint64_t pointer)
{
    return pointer - journey->address <= journey->bytes;
}

static bool is_in_result(const Journey *journey)
{
    uint64_t result = calls_result(), handle[HANDLE_WORDS];
    if (points_into(journey, result) || points_into(journey, calls_argument(RESULT_HIGH_HALF)))
        return true;
    /* Only a stack is sure not to fault when it is read. */
    ThreadId tid = VG_(get_running_tid)();
    if (result < VG_(get_SP)(tid) || result > VG_(thread_get_stack_max)(tid) ||
        VG_(thread_get_stack_max)(tid) - result > VG_(thread_get_stack_size)(tid) ||
        !program_read(result, handle, sizeof handle))
        return false;
    for (int i = 0; i < HANDLE_WORDS; i++)
        if (points_into(journey, handle[i]))
            return true;
    return false;
}

static void holder_ends(void *data, bool returned);

/* The first block sets the receiver as it goes, since its last holder may never return. */
static void arrive(Journey *journey)
{
    journey->holder = spending.current;
    if (journey->account->blocks_followed == 1) {
        journey->account->receiver = journey->holder;
        journey->account->has_new_turnover = true;
    }
    stacks_watch_return(holder_ends, journey);
}

static void holder_ends(void *data, bool returned)
{
    Journey *journey = data;
    if (returned && blocks_find(journey->address) && is_in_result(journey)) {
        arrive(journey);
        return;
    }
    Account *account = journey->account;
    if (returned && journey->holder->depth > account->receiver->depth) {
        account->receiver = journey->holder;
        account->has_new_turnover = true;
    }
    account->is_followed = false;
    host_free(journey, sizeof *journey);
}

void receivers_follow(Account *account, const Block *block)
{
    if (LIKELY(account->blocks_followed == MAX_BLOCKS_FOLLOWED) || account->is_followed)
        return;
    account->blocks_followed++;
    account->is_followed = true;
    Journey *journey = host_alloc(sizeof *journey);
    *journey = (Journey){account, NULL, block->address, block->bytes};
    arrive(journey);
}
