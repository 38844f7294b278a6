#include "core/runs.h"

struct RunList {
    Run *runs;
};

typedef struct {
    VgtCosts costs;
    Function *function;
    uint64_t address;
} InstructionCosts;

uint32_t run_counts[RUN_SLOTS];

static Run **slots;
static size_t slot_capacity;
static uint32_t slots_used = 1; /* slot 0 means no run */
static uint32_t *free_slots;
static size_t free_slot_capacity, free_slot_count;
static uint32_t last_run_id;

static Pool lists, instruction_costs;
static Table costs_by_place;

static Run *discarded;
static size_t discarded_count;

static size_t run_bytes(unsigned instruction_count)
{
    return sizeof(Run) + instruction_count * sizeof(Instruction);
}

static uint32_t take_slot(void)
{
    if (free_slot_count)
        return free_slots[--free_slot_count];
    if (slots_used == RUN_SLOTS)
        host_give_up("the program has too much code in use at once");
    slots = array_reserve(slots, &slot_capacity, slots_used + 1, sizeof(Run *));
    return slots_used++;
}

RunList *runs_new_list(void)
{
    return pool_add(&lists, sizeof(RunList));
}

Run *runs_add(RunList *list, Function *function, uint64_t address, const Instruction *instructions,
              unsigned count)
{
    if (++last_run_id >= VGT_MAX_ID)
        host_give_up("the program has generated more code than a trace can number");
    Run *run = host_alloc(run_bytes(count));
    run->next_in_list = list->runs;
    run->function = function;
    run->address = address;
    run->id = last_run_id;
    run->slot = take_slot();
    run->instruction_count = (uint8_t)count;
    for (unsigned i = 0; i < count; i++) {
        run->instructions[i] = instructions[i];
        run->instructions[i].index = (uint8_t)i;
    }
    return list->runs = slots[run->slot] = run;
}

Run *runs_in_slot(uint32_t slot)
{
    return slots[slot];
}

static void write_strides(Run *run)
{
    enum {
        LEAST_LEAD = 256
    };
    for (Instruction *instruction = run->instructions;
         instruction < run->instructions + run->instruction_count; instruction++) {
        if (instruction->stride_lead >= LEAST_LEAD)
            writer_put(&(VgtRecord){
                .kind = VGT_RECORD_STRIDE,
                .stride = {code_define_function(run->function),
                           function_start_of(run->function, runs_address_of(instruction)),
                           (int32_t)instruction->stride, instruction->stride_lead}});
    }
}

static void forget_strides(Run *run)
{
    for (unsigned i = 0; i < run->instruction_count; i++)
        run->instructions[i].stride_lead = 0;
}

/* Not in order of slots, since those depend on when checkpoints fell. */
static void for_each_live_run(void (*visit)(Run *run))
{
    for (uint32_t id = 1; id <= lists.last_id; id++)
        for (Run *run = ((RunList *)pool_at(&lists, id, sizeof(RunList)))->runs; run;
             run = run->next_in_list)
            visit(run);
}

void runs_write_strides(void)
{
    for_each_live_run(write_strides);
}

void runs_discard(RunList *list)
{
    while (list->runs) {
        Run *run = list->runs;
        list->runs = run->next_in_list;
        write_strides(run);
        run->next_in_list = discarded;
        discarded = run;
        discarded_count++;
    }
}

size_t runs_awaiting_release(void)
{
    return discarded_count;
}

static void release_discarded(void)
{
    free_slots = array_reserve(free_slots, &free_slot_capacity, free_slot_count + discarded_count,
                               sizeof *free_slots);
    while (discarded) {
        Run *run = discarded;
        discarded = run->next_in_list;
        free_slots[free_slot_count++] = run->slot;
        host_free(run, run_bytes(run->instruction_count));
    }
    discarded_count = 0;
}

static void add_implied_costs(VgtCosts *costs, const Instruction *instruction)
{
    costs->of[VGT_INSTRUCTIONS] += !(instruction->length_and_flags & VGT_RUN_UNFINISHED);
    costs->of[VGT_REP_ITERATIONS] += !!(instruction->length_and_flags & VGT_RUN_ITERATES);
    costs->of[VGT_READS] += instruction->reads;
    costs->of[VGT_WRITES] += instruction->writes;
}

VgtCosts runs_implied_costs(const Run *run, unsigned count)
{
    VgtCosts costs = {0};
    for (unsigned i = 0; i < count; i++)
        add_implied_costs(&costs, &run->instructions[i]);
    return costs;
}

static unsigned length_of(const Instruction *instruction)
{
    return instruction->length_and_flags & VGT_RUN_LENGTH_MASK;
}

const Run *runs_run_of(const Instruction *instruction)
{
    const Instruction *first = instruction - instruction->index;
    return (const Run *)((const char *)first - offsetof(Run, instructions));
}

uint64_t runs_address_of(const Instruction *instruction)
{
    const Run *run = runs_run_of(instruction);
    uint64_t address = run->address;
    for (const Instruction *earlier = run->instructions; earlier < instruction; earlier++)
        address += length_of(earlier);
    return address;
}

VgtCosts *runs_costs_at(Function *function, uint64_t address)
{
    uint64_t key = function->kind == VGT_FUNCTION_GENERATED
                       ? ~address
                       : pair_key(function->id, (uint32_t)address);
    InstructionCosts *costs = table_find(&costs_by_place, key);
    if (!costs) {
        costs = pool_add(&instruction_costs, sizeof *costs);
        costs->function = function;
        costs->address = address;
        table_add(&costs_by_place, key, costs);
    }
    return &costs->costs;
}

void runs_spend_at(Function *function, uint64_t address, VgtMetric metric, uint64_t amount)
{
    if (amount)
        runs_costs_at(function, address)->of[metric] += amount;
}

static void forget_misses(Instruction *instruction)
{
    instruction->i1_misses = instruction->d1_misses = instruction->ll_misses = 0;
}

void runs_move_misses(Instruction *instruction, Function *function, uint64_t address)
{
    runs_spend_at(function, address, VGT_I1_MISSES, instruction->i1_misses);
    runs_spend_at(function, address, VGT_D1_MISSES, instruction->d1_misses);
    runs_spend_at(function, address, VGT_LL_MISSES, instruction->ll_misses);
    forget_misses(instruction);
}

VgtCosts runs_count_until(Run *run, uint64_t address)
{
    unsigned completed = 0;
    uint64_t at = run->address;
    for (unsigned i = 0; i < run->instruction_count; at += length_of(&run->instructions[i++])) {
        /* Only runs that have been counted are searched for misses later. */
        runs_move_misses(&run->instructions[i], run->function, at);
        if (at >= address)
            continue;
        VgtCosts costs = {0};
        add_implied_costs(&costs, &run->instructions[i]);
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            runs_spend_at(run->function, at, metric, costs.of[metric]);
        completed++;
    }
    return runs_implied_costs(run, completed);
}

static void write_instruction_cost(VgtRecord *record, Function *function, uint64_t address)
{
    record->instruction_cost.function = code_define_function(function);
    record->instruction_cost.start = function_start_of(function, address);
    writer_put(record);
}

static void empty_misses(Run *run, bool write)
{
    static VgtRecord record = {.kind = VGT_RECORD_INSTRUCTION_COST};
    uint64_t *costs = record.instruction_cost.costs.of, address = run->address;
    for (unsigned i = 0; i < run->instruction_count;
         address += length_of(&run->instructions[i++])) {
        Instruction *instruction = &run->instructions[i];
        if (!instruction->i1_misses && !instruction->d1_misses && !instruction->ll_misses)
            continue;
        costs[VGT_I1_MISSES] = instruction->i1_misses;
        costs[VGT_D1_MISSES] = instruction->d1_misses;
        costs[VGT_LL_MISSES] = instruction->ll_misses;
        forget_misses(instruction);
        if (write)
            write_instruction_cost(&record, run->function, address);
    }
}

static uint32_t define_run(Run *run)
{
    if (!writer_claim(&run->written))
        return run->id;
    uint8_t entries[RUN_MAX_INSTRUCTIONS * VGT_RUN_ENTRY_BYTES], *end = entries;
    for (unsigned i = 0; i < run->instruction_count; i++) {
        *end++ = run->instructions[i].length_and_flags;
        *end++ = run->instructions[i].reads;
        *end++ = run->instructions[i].writes;
    }
    writer_put(&(VgtRecord){.kind = VGT_RECORD_RUN,
                            .run = {.id = run->id,
                                    .function = code_define_function(run->function),
                                    .start = function_start_of(run->function, run->address),
                                    .instructions = {entries, (size_t)(end - entries)}}});
    return run->id;
}

static void empty_run_counts(bool write)
{
    VgtRecord record = {.kind = VGT_RECORD_RUN_COUNT};
    for (uint32_t slot = 1; slot < slots_used; slot++) {
        if (!run_counts[slot])
            continue;
        if (write) {
            record.run_count.run = define_run(slots[slot]);
            record.run_count.count = run_counts[slot];
            writer_put(&record);
        }
        run_counts[slot] = 0;
        empty_misses(slots[slot], write);
    }
    release_discarded();
}

static void empty_instruction_costs(bool write)
{
    VgtRecord record = {.kind = VGT_RECORD_INSTRUCTION_COST};
    for (uint32_t id = 1; id <= instruction_costs.last_id; id++) {
        InstructionCosts *costs = pool_at(&instruction_costs, id, sizeof *costs);
        uint64_t any = 0;
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            any |= costs->costs.of[metric];
        if (!any)
            continue;
        record.instruction_cost.costs = costs->costs;
        costs->costs = (VgtCosts){0};
        if (write)
            write_instruction_cost(&record, costs->function, costs->address);
    }
}

void runs_write_costs(void)
{
    empty_run_counts(true);
    empty_instruction_costs(true);
}

void runs_drop_costs(void)
{
    for_each_live_run(forget_strides);
    empty_run_counts(false);
    empty_instruction_costs(false);
}
