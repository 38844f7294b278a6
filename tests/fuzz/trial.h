/* The fuzzer of the viewer. Its input is not a trace but a trial: a few edits to the records of a
 * sound trace, and a command to run on the result. So checksums always hold, any bytes are a valid
 * input, and most trials get past the reader.
 *
 *   originals.c  the sound traces      edits.c   applies a trial's edits
 *   vary.c       makes new trials      trial.c   runs one, and judges the outcome
 *   sweep.c      tries extremes in turn
 *   viewer.c     a quick seeded run    guided.c  the long run, under libFuzzer
 */
#ifndef VGT_TESTS_FUZZ_TRIAL_H
#define VGT_TESTS_FUZZ_TRIAL_H

#include "viewer_commands.h"
#include "viewer_synthetic.h"

enum {
    MAX_EDITS = 48
};

/* X(IDENTIFIER, how often it is tried) */
#define EDIT_ACTIONS(X)                                                      \
    X(SET, 10)     /* a field, to `value` */                                 \
    X(SET_ALL, 10) /* in all records of the kind */                          \
    X(ADD, 4)      /* `value` to a field */                                  \
    X(ADD_TO_ALL, 3)                                                         \
    X(BORROW, 4) /* a field from `other`, so probably a valid id */          \
    X(BORROW_FOR_ALL, 2)                                                     \
    X(REMOVE, 2)                                                             \
    X(REMOVE_KIND, 2) /* from `record` on */                                 \
    X(REMOVE_SECTION, 1)                                                     \
    X(COPY, 2)          /* to the place of `other` */                        \
    X(COPY_ANYWHERE, 1) /* which may be in another stream */                 \
    X(SWAP, 2)                                                               \
    X(INFLATE, 2)     /* a cost, and the sums that are checked against it */ \
    X(SPOIL_CHUNK, 1) /* one byte of the encoded file */

typedef enum {
#define X(identifier, weight) EDIT_##identifier,
    EDIT_ACTIONS(X)
#undef X
    EDIT_ACTION_COUNT
} EditAction;

typedef enum {
    FORM_CLAIMS_SEALED, /* which readers take more on trust */
    FORM_STREAMS,
    FORM_SEALED,
    FORM_COUNT
} TraceForm;

/* In an Edit and a Trial, each index is taken modulo the number of its choices. */
typedef struct {
    uint8_t action, kind, field, metric;
    uint16_t record, other; /* among those of the kind */
    uint64_t value;
} Edit;

typedef struct {
    uint8_t original, command, form, records_per_chunk;
    uint8_t choices[MAX_CHOICES];
    uint16_t partner; /* added to `original`, it gives the trace to compare with */
    uint16_t edit_count;
    Edit edits[MAX_EDITS];
} Trial;

typedef struct {
    char *path;        /* of the trace as it was recorded */
    GPtrArray *run;    /* of Scripts, for edits to work on */
    GPtrArray *intact; /* each Script's records */
    guint record_count;
} Original;

void originals_load(void);
void originals_add(const char *path);
guint originals_count(void);
const Original *original_at(guint index);
/* Undoes earlier edits. */
const Original *original_restored(guint index);

/* NULL if the trial asks for a sealed trace, and sealing refuses it. */
GBytes *edited_trace(const Original *original, const Trial *trial);

/* NULL for the checks of the model itself, which take the turn of one command. */
const CommandLine *trial_command(const Trial *trial);
guint trial_command_count(void);
bool trial_reads(const Trial *trial, VgtSection section);

/* Writes the trace to `path`, and aborts on a finding. False if the trace was refused. With `log`,
 * it says there what it is about to run. */
bool trial_run(const Trial *trial, const char *path, FILE *log);

/* Runs a trial for the extremes of each field, with each command. */
void trial_sweep(const char *path, FILE *log);

void trial_vary(Trial *trial, GRand *dice);
/* Tells trial_vary that the reader let a trial through. */
void trial_note_accepted(const Trial *trial);

#endif
