/* The disassembly of an object, if this machine still has the very file that ran. */
#ifndef VGT_MODEL_MACHINE_CODE_H
#define VGT_MODEL_MACHINE_CODE_H

#include "model/symbols.h"

typedef struct MachineCode MachineCode;

/* NULL if it is gone or has changed. `maps` are as in model/source_text.h. */
MachineCode *machine_code_open(const Object *object, char *const *maps);
void machine_code_free(MachineCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MachineCode, machine_code_free)

/* In AT&T syntax, as objdump has it, or NULL if it cannot be decoded. The caller frees it. */
char *machine_code_at(const MachineCode *code, uint64_t address);

#endif
