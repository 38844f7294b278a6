/* Gives the routines and lines of binaries the model's types, so that views treat them as they do
 * those of a trace. */
#ifndef VGT_ANALYSIS_SIGNATURES_ELF_NAMES_H
#define VGT_ANALYSIS_SIGNATURES_ELF_NAMES_H

#include "analysis/signatures/cost_graph.h"
#include "code/program.h"

typedef struct ElfNames ElfNames;

/* The functions of `subject` are the graph's subjects. */
ElfNames *elf_names_new(CostGraph *graph, const Binary *subject);
void elf_names_free(ElfNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfNames, elf_names_free)

GraphFunction *elf_names_routine(ElfNames *names, const Routine *routine);

/* For an instruction that is no call to a function, such as "[syscall]". */
GraphFunction *elf_names_label(ElfNames *names, const char *label);

GraphFunction *elf_names_inlined(ElfNames *names, const InlinedCopy *copy);

/* NULL without debug information. Adds the functions that are inlined there to the graph. */
const Location *elf_names_locate(ElfNames *names, const Binary *binary, uint64_t address);

bool elf_names_have_lines(ElfNames *names, const Binary *binary);

#endif
