/* Finds the implementations of each virtual method in a C++ binary. */
#ifndef VGT_ANALYSIS_SIGNATURES_VTABLES_H
#define VGT_ANALYSIS_SIGNATURES_VTABLES_H

#include "analysis/signatures/elf_names.h"

/* Joins those methods into families that have one signature and stand in related classes' tables.
 */
void join_virtual_methods(CostGraph *graph, ElfNames *names, Program *program,
                          const Binary *binary);

#endif
