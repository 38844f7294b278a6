/* A binary with the libraries that it needs, and the routines that its calls lead to. */
#ifndef VGT_CODE_PROGRAM_H
#define VGT_CODE_PROGRAM_H

#include "code/amounts.h"
#include "code/binary.h"
#include "code/instruction.h"
#include "code/known.h"

typedef enum {
    FATE_UNSETTLED,
    FATE_RETURNS,
    FATE_LEAVES, /* exits, jumps away or loops for ever */
    FATE_FAILS   /* throws or aborts */
} Fate;

typedef struct {
    const Binary *binary; /* NULL if its code is not at hand */
    uint64_t start, end;
    char *symbol;     /* NULL if it has none */
    VgtBytes aliases; /* each ended by a NUL */
    Known known;
    bool is_chosen;                  /* an ifunc: only its resolver is known */
    const DescribedLibrary *library; /* if that stands in for its code */
    const DescribedFunction *entry;
    Fate fate; /* see routine_fate */
} Routine;

typedef struct {
    const Binary *binary;
    const DescribedLibrary *library; /* if `binary` is NULL */
} Provider;

typedef struct {
    GPtrArray *binaries;
    GArray *providers;  /* in the order in which symbols are sought */
    GPtrArray *missing; /* the names of libraries that were not found */
    GPtrArray *routines;
    GHashTable *by_place, *by_symbol;
    Decoder *decoder;
    guint nesting; /* of routine_fate */
} Program;

/* Takes over `binary`. */
Program *program_new(Binary *binary);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Takes over a binary that was loaded with dlopen. */
void program_add(Program *program, Binary *binary);

/* Adds what the binaries need. Those among the DescribedLibraries are not opened. */
void program_add_needed(Program *program, const GPtrArray *described);

/* The routine that holds `address`, or to which its PLT stub leads. NULL if that is no code. */
Routine *program_routine_at(Program *program, const Binary *binary, uint64_t address);
Routine *program_routine_of(Program *program, const Binary *binary, Pointer pointer);

/* In order of address, without PLT stubs. */
GPtrArray *program_routines_in(Program *program, const Binary *binary);

/* Whether it is a part that the compiler moved out of its function, and no routine of its own. */
bool is_cold_part(const char *symbol);

Instruction program_decode(const Program *program, const Binary *binary, uint64_t address);

#endif
