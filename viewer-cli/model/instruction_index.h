/* Numbers instructions from 0 as they are first met, since the processes of a run share most of
 * their code. */
#ifndef VGT_MODEL_INSTRUCTION_INDEX_H
#define VGT_MODEL_INSTRUCTION_INDEX_H

#include "model/symbols.h"

typedef struct InstructionIndex InstructionIndex;

InstructionIndex *instruction_index_new(void);
void instruction_index_free(InstructionIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InstructionIndex, instruction_index_free)

/* The instruction's number. */
guint instruction_index_add(InstructionIndex *index, const Function *function, uint64_t address);

/* A function's addresses, as uint64_t in rising order. NULL if it has none. */
GArray *instruction_index_addresses(const InstructionIndex *index, const Function *function);

#endif
