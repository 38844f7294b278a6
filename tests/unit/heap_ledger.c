/* Blocks are born, resized and freed at random, while every state is also kept in full. Each
 * snapshot must be the true state at its time, and the largest must be the true peak. */
#include "core_host.h"
#include "heap/blocks.h"

enum {
    ACCOUNTS = 12,
    SLOTS = 3000,
    STEPS = 60000,
    INSTRUCTIONS_PER_STEP = 50
};

typedef struct {
    Balance of[ACCOUNTS + 1]; /* by id */
} State;

static State states[STEPS + 1], read_state;
static uint64_t highest_read, last_time_read, snapshots_read;

static uint64_t bytes_of(const State *state)
{
    uint64_t bytes = 0;
    for (int id = 1; id <= ACCOUNTS; id++)
        bytes += state->of[id].bytes;
    return bytes;
}

static void read_record(const VgtRecord *record)
{
    if (record->kind == VGT_RECORD_BALANCE)
        read_state.of[record->balance.account] =
            (Balance){record->balance.bytes, record->balance.blocks};
    if (record->kind != VGT_RECORD_SNAPSHOT)
        return;
    assert_true(record->snapshot.time >= last_time_read);
    last_time_read = record->snapshot.time;
    assert_memory_equal(&read_state, &states[last_time_read / INSTRUCTIONS_PER_STEP],
                        sizeof read_state);
    if (bytes_of(&read_state) > highest_read)
        highest_read = bytes_of(&read_state);
    snapshots_read++;
}

static void change_a_block(State *state, Account *account, bool tends_to_free)
{
    static struct {
        uint64_t bytes;
        uint32_t account;
    } slots[SLOTS];
    uint64_t slot = random_below(SLOTS), address = 48 * (slot + 1), bytes = random_below(5000);
    Block *block = blocks_take(address);
    assert_int_equal(block != NULL, slots[slot].account != 0);
    if (block) {
        state->of[slots[slot].account].bytes -= slots[slot].bytes;
        state->of[slots[slot].account].blocks--;
        slots[slot].account = 0;
    }
    if (block && random_below(10) < (tends_to_free ? 9 : 1)) {
        block_destroy(block);
        return;
    }
    if (block)
        block_resize(block, account, address, bytes);
    blocks_add(block ? block : block_create(account, address, bytes));
    state->of[account->id].bytes += slots[slot].bytes = bytes;
    state->of[account->id].blocks++;
    slots[slot].account = account->id;
}

static void snapshots_are_exact(void **unused)
{
    (void)unused;
    test_start_stream();
    Account *accounts[ACCOUNTS];
    for (uint32_t i = 0; i < ACCOUNTS; i++)
        accounts[i] =
            ledger_account(paths_add_root(i + 1, VGT_PHASE_MAIN, 0), VGT_MEMORY_ALLOCATED);
    uint64_t peak = 0;
    for (uint64_t step = 1; step <= STEPS; step++) {
        spending.totals.of[VGT_INSTRUCTIONS] = step * INSTRUCTIONS_PER_STEP;
        states[step] = states[step - 1];
        if (!random_below(20))
            ledger_tick();
        bool rests = step / 1000 % 7 == 6;
        if (!rests) {
            ledger_begin(VGT_LEDGER_HEAP, step < STEPS / 3 ? VGT_PHASE_LOADER : VGT_PHASE_MAIN);
            change_a_block(&states[step], accounts[random_below(ACCOUNTS)], step / 9000 % 2);
            ledger_end(VGT_LEDGER_HEAP);
        }
        if (bytes_of(&states[step]) > peak)
            peak = bytes_of(&states[step]);
    }
    ledger_finish();
    writer_flush();
    test_read_records(read_record);
    assert_int_equal(highest_read, peak);
    assert_memory_equal(&read_state, &states[STEPS], sizeof read_state);
    assert_in_range(snapshots_read, 100, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(snapshots_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
