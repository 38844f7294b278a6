/* Probes: the few instructions of counting and cache look-up that run inside translated code.
 *
 * Written as VEX IR, a cache look-up is a dozen statements that slow every translation down, and
 * its guarded call spills registers even when it is not taken. So a probe is a single statement, a
 * PUT to an offset far outside the guest state. When VEX's assembler has turned that into a store,
 * amd64_probes.c recognises it and writes the probe's machine code in its place. VEX still chooses
 * the register that holds the operand. */
#ifndef VGT_TOOL_PROBES_H
#define VGT_TOOL_PROBES_H

#include "core/code_cache.h"
#include "core/runs.h"
#include "tool/valgrind.h"

typedef enum {
    PROBE_FETCH,    /* uses `line` */
    PROBE_ACCESS,   /* uses `bytes` bytes at the operand */
    PROBE_ENTER,    /* notes `run` in `probed_run_slot`, for a fault to find; NULL clears that */
    PROBE_COUNT,    /* counts `run` as executed */
    PROBE_COUNT_IF, /* the same, unless the operand is 0 */
    PROBE_EVALUATE  /* does nothing, but makes VEX compute the operand here */
} ProbeKind;

typedef struct {
    ProbeKind kind;
    unsigned bytes;
    CodeLine *line;
    /* Both may be filled in until the block has been instrumented. */
    Run *run;
    unsigned instruction; /* index in `run` */
} Probe;

/* The slot of the last run that was entered and may fault. */
extern uint32_t probed_run_slot;

/* Adds a probe to `block`. One without an operand waits for the next that has one. */
Probe *probes_add(IRSB *block, Probe probe, IRExpr *operand);
/* Makes the waiting probes run here. */
void probes_flush(IRSB *block);

/* Has VEX translate a block, and completes its probes. */
VexTranslateResult probes_translate(VexTranslateArgs *arguments);

#endif
