/* Costs by instruction. They are kept for whole processes, not by thread, phase or path. */
#ifndef VGT_MODEL_INSTRUCTIONS_H
#define VGT_MODEL_INSTRUCTIONS_H

#include "model/selection.h"

typedef struct {
    const Function *function;
    uint64_t address; /* as its object's file numbers it */
    uint64_t cost;
} InstructionCost;

/* An instruction can be visited several times, each with a part of its costs. */
typedef void InstructionVisitor(const Function *function, uint64_t address, const VgtCosts *costs,
                                void *data);

/* In no particular order. Needs TRACE_DETAIL_INSTRUCTION_COSTS. */
void instruction_walk(const Model *model, const Selection *selection, InstructionVisitor *visit,
                      void *data);

void image_instruction_walk(const Image *image, InstructionVisitor *visit, void *data);

/* Those whose cost is not 0, largest first. */
GArray *instruction_costs(const Model *model, const Selection *selection);

/* The same, in the order in which the walk first meets them. */
GArray *instruction_sums(const Model *model, const Selection *selection);

#endif
