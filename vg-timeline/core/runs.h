/* Costs per instruction.
 *
 * A run is a stretch of a translation that executes whole or, after a fault, in part. One counter
 * per run gives every instruction's count, reads and writes. Misses are counted beside that, and
 * the rarest costs in a table by address. As in paths.h, the former have 32 bits. */
#ifndef VGT_CORE_RUNS_H
#define VGT_CORE_RUNS_H

#include "core/code.h"

typedef struct {
    uint32_t i1_misses, d1_misses, ll_misses;
    /* A running vote on the distance between its D1 misses, from their addresses' low halves. */
    uint32_t last_miss, stride, stride_lead;
    uint8_t length_and_flags; /* as in a RUN record */
    uint8_t reads, writes;
    uint8_t index; /* in its run */
} Instruction;

enum {
    RUN_MAX_INSTRUCTIONS = 255
};

typedef struct Run {
    struct Run *next_in_list;
    Function *function;
    uint64_t address;
    uint32_t id, slot;
    WrittenMark written;
    uint8_t instruction_count;
    Instruction instructions[];
} Run;

/* Far more than Valgrind's translation cache can hold. Slots of discarded runs are used again. */
enum {
    RUN_SLOTS = 1 << 24
};

/* Executions of each run, by slot. Dense and at a fixed address, for generated code's sake. */
extern uint32_t run_counts[RUN_SLOTS];

/* Runs that are discarded together. A list is never freed, and can be used again. */
typedef struct RunList RunList;

RunList *runs_new_list(void);
Run *runs_add(RunList *list, Function *function, uint64_t address, const Instruction *instructions,
              unsigned count);
Run *runs_in_slot(uint32_t slot);

/* The runs are freed once their counts have been written. */
void runs_discard(RunList *list);
size_t runs_awaiting_release(void);

/* What the run's first `count` instructions add to the totals. */
VgtCosts runs_implied_costs(const Run *run, unsigned count);

const Run *runs_run_of(const Instruction *instruction);
uint64_t runs_address_of(const Instruction *instruction);

static inline void runs_note_miss(Instruction *instruction, uint64_t address)
{
    uint32_t step = (uint32_t)address - instruction->last_miss;
    instruction->last_miss = (uint32_t)address;
    instruction->stride = instruction->stride_lead ? instruction->stride : step;
    instruction->stride_lead +=
        step == instruction->stride ? instruction->stride_lead < UINT32_MAX : UINT32_MAX;
}

/* For the instructions whose misses have mostly been one distance apart. */
void runs_write_strides(void);

/* The costs that no run implies, of the instruction at `address`. They stay where they are. */
VgtCosts *runs_costs_at(Function *function, uint64_t address);
void runs_spend_at(Function *function, uint64_t address, VgtMetric metric, uint64_t amount);
/* The same for all the misses of `instruction`, which it then forgets. */
void runs_move_misses(Instruction *instruction, Function *function, uint64_t address);

/* Counts the instructions that completed before the one at `address` faulted. Returns their sum. */
VgtCosts runs_count_until(Run *run, uint64_t address);

/* Writes what each run and instruction has gained since the last time. */
void runs_write_costs(void);
/* For a new stream. */
void runs_drop_costs(void);

#endif
