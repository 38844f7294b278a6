/* Runs execute, fault and are discarded at random. What their records add up to for each
 * instruction must be what counting one instruction at a time gives. */
#include <string.h>

#include "core/runs.h"
#include "core_host.h"

enum {
    TRANSLATIONS = 40,
    MAX_INSTRUCTIONS = 12,
    MAX_LENGTH = 15,
    CODE_BYTES = TRANSLATIONS + MAX_INSTRUCTIONS * MAX_LENGTH,
    STEPS = 30000
};

typedef struct {
    uint64_t start, count;
    uint8_t entries[MAX_INSTRUCTIONS][VGT_RUN_ENTRY_BYTES];
} ReadRun;

/* By offset in the one function. Translations overlap, as real ones do. */
static VgtCosts expected[CODE_BYTES], seen[CODE_BYTES];
static ReadRun read_runs[STEPS];
static Run *live[TRANSLATIONS];

static void count_instruction(VgtCosts *costs, unsigned flags, unsigned reads, unsigned writes,
                              uint64_t times)
{
    costs->of[VGT_INSTRUCTIONS] += flags & VGT_RUN_UNFINISHED ? 0 : times;
    costs->of[VGT_REP_ITERATIONS] += flags & VGT_RUN_ITERATES ? times : 0;
    costs->of[VGT_READS] += reads * times;
    costs->of[VGT_WRITES] += writes * times;
}

static void read_record(const VgtRecord *record)
{
    if (record->kind == VGT_RECORD_RUN) {
        ReadRun *run = &read_runs[record->run.id];
        assert_int_equal(run->count, 0);
        run->start = record->run.start;
        run->count = record->run.instructions.size / VGT_RUN_ENTRY_BYTES;
        memcpy(run->entries, record->run.instructions.data, record->run.instructions.size);
    } else if (record->kind == VGT_RECORD_RUN_COUNT) {
        const ReadRun *run = &read_runs[record->run_count.run];
        assert_int_not_equal(run->count, 0);
        for (uint64_t i = 0, at = run->start; i < run->count; i++) {
            const uint8_t *entry = run->entries[i];
            count_instruction(&seen[at], entry[0], entry[1], entry[2], record->run_count.count);
            at += entry[0] & VGT_RUN_LENGTH_MASK;
        }
    } else if (record->kind == VGT_RECORD_INSTRUCTION_COST) {
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            seen[record->instruction_cost.start].of[metric] +=
                record->instruction_cost.costs.of[metric];
    }
}

static Run *translate(RunList *list, uint64_t address)
{
    Instruction instructions[MAX_INSTRUCTIONS] = {0};
    unsigned count = 1 + (unsigned)random_below(MAX_INSTRUCTIONS);
    for (unsigned i = 0; i < count; i++) {
        instructions[i].length_and_flags = (uint8_t)(1 + random_below(MAX_LENGTH));
        instructions[i].length_and_flags |= random_word() & (VGT_RUN_ITERATES | VGT_RUN_UNFINISHED);
        instructions[i].reads = (uint8_t)random_below(3);
        instructions[i].writes = (uint8_t)random_below(3);
    }
    return runs_add(list, host_function_at(address), address, instructions, count);
}

static void maybe_miss(uint32_t *counter, uint64_t *expected_count)
{
    bool misses = !random_below(4);
    *counter += misses;
    *expected_count += misses;
}

/* The instruction after the `completed` ones, if there is one, is fetched and then faults. */
static void execute(Run *run, unsigned completed)
{
    VgtCosts sum = {0};
    uint64_t address = run->address;
    for (unsigned i = 0; i < run->instruction_count; i++) {
        Instruction *next = &run->instructions[i];
        VgtCosts *costs = &expected[address - run->function->address];
        assert_ptr_equal(runs_run_of(next), run);
        assert_int_equal(runs_address_of(next), address);
        maybe_miss(&next->i1_misses, &costs->of[VGT_I1_MISSES]);
        if (i == completed)
            break;
        maybe_miss(&next->d1_misses, &costs->of[VGT_D1_MISSES]);
        maybe_miss(&next->ll_misses, &costs->of[VGT_LL_MISSES]);
        count_instruction(costs, next->length_and_flags, next->reads, next->writes, 1);
        count_instruction(&sum, next->length_and_flags, next->reads, next->writes, 1);
        address += next->length_and_flags & VGT_RUN_LENGTH_MASK;
    }
    bool faults = completed < run->instruction_count;
    VgtCosts added = faults ? runs_count_until(run, address) : runs_implied_costs(run, completed);
    assert_memory_equal(&added, &sum, sizeof sum);
    run_counts[run->slot] += !faults;
}

static void write_and_compare(void)
{
    runs_write_costs();
    assert_int_equal(runs_awaiting_release(), 0);
    test_read_records(read_record);
    assert_memory_equal(seen, expected, sizeof seen);
}

static void fork_child(void)
{
    runs_drop_costs();
    test_start_stream();
    memset(read_runs, 0, sizeof read_runs);
    memset(expected, 0, sizeof expected);
    memset(seen, 0, sizeof seen);
}

static void records_add_up_to_each_instruction(void **state)
{
    (void)state;
    Function *function = test_function(3);
    size_t most_awaiting = 0;
    RunList *lists[TRANSLATIONS];
    for (int i = 0; i < TRANSLATIONS; i++)
        lists[i] = runs_new_list();
    test_start_stream();
    for (int step = 1; step < STEPS; step++) {
        uint64_t offset = random_below(TRANSLATIONS), address = function->address + offset;
        Run *run = live[offset] ? live[offset] : (live[offset] = translate(lists[offset], address));
        assert_ptr_equal(runs_in_slot(run->slot), run);
        assert_in_range(run->slot, 1, TRANSLATIONS + most_awaiting);
        execute(run, random_below(5) ? run->instruction_count
                                     : (unsigned)random_below(run->instruction_count));
        if (!random_below(10)) {
            runs_spend_at(function, address, VGT_PAGES, 2);
            expected[offset].of[VGT_PAGES] += 2;
        }
        if (!random_below(4)) {
            runs_discard(lists[offset]);
            live[offset] = NULL;
            if (runs_awaiting_release() > most_awaiting)
                most_awaiting = runs_awaiting_release();
        }
        if (!random_below(200))
            write_and_compare();
        if (!random_below(3000))
            fork_child();
    }
    write_and_compare();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(records_add_up_to_each_instruction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
