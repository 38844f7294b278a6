/* Builds unsealed traces with the recorder's encoder, so that tests know every figure in them. */
#ifndef VGT_TESTS_VIEWER_SYNTHETIC_H
#define VGT_TESTS_VIEWER_SYNTHETIC_H

#include "format/codec.h"
#include "model/selection.h"
#include "output/render.h"

#define RECORD(KIND, member, ...) ((VgtRecord){.kind = VGT_RECORD_##KIND, .member = {__VA_ARGS__}})
#define BYTES(literal) ((VgtBytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* The records of one stream, and what is needed to keep them consistent. */
typedef struct {
    uint64_t name;
    GArray *records;
    GHashTable *function_ids;
    GArray *function_of_path;
    uint64_t last_call;
    VgtCosts totals, elapsed;
} Script;

/* A list of Scripts. */
GPtrArray *run_new(void);

/* Starts with an IMAGE that has wall time, and one OBJECT, /bin/demo. */
Script *run_add_stream(GPtrArray *run, uint64_t name, VgtOrigin origin, uint64_t parent);

void script_put(Script *script, VgtRecord record);

/* These return ids. A function is defined by its first mention, and its name must be static. The
 * names "[signal]" and "[path limit]" give frames of those kinds. */
uint64_t script_function(Script *script, const char *name);
uint64_t script_root(Script *script, uint64_t thread, VgtPhase phase);
uint64_t script_call(Script *script, uint64_t parent, const char *callee);
uint64_t script_reenter(Script *script, uint64_t parent, const char *caller, const char *callee);

/* Charges a path, and the first instruction of its function. */
void script_charge(Script *script, uint64_t path, VgtCosts costs, uint64_t calls);
void script_spend(Script *script, uint64_t path, uint64_t instructions, uint64_t calls);
void script_checkpoint(Script *script);

/* Fills in `path` and `elapsed`. */
void script_event(Script *script, uint64_t path, VgtRecord event);
void script_start_syscall(Script *script, uint64_t path, uint64_t number);
void script_syscall(Script *script, uint64_t path, uint64_t number, int64_t result);

/* A checkpoint and an EXIT with status 0. */
void script_exit(Script *script, uint64_t path);

/* Streams take turns, with chunks of at most `records_per_chunk`. */
GBytes *run_encode(const GPtrArray *run, guint records_per_chunk);

/* The same records in a file that claims to be sealed, which readers take more on trust. */
GBytes *run_encode_as_sealed(const GPtrArray *run);

/* Only the Scripts' names and records are filled in. Their bytes are kept in `bytes`. As from the
 * recorder, a timeline comes last. The last Script is TRACE_WHOLE_RUN. */
GPtrArray *run_decode(const TraceFile *file, bool unpack, GStringChunk *bytes);

/* Three processes, and every kind of event. */
GPtrArray *sample_run(void);
enum {
    SAMPLE_INSTRUCTIONS = 100 + 20 + 1000 + 300 + 40 + 7 + 30 + 5 + 2000 + 4000
};

GBytes *with_flipped_bit(GBytes *trace, size_t bit);

/* Each returns NULL if the trace is refused. */
GBytes *seal_bytes(GBytes *trace, GError **error);
Model *load_bytes(GBytes *trace, TraceDetail detail, GError **error);

/* These abort instead. The first takes over the run, and the second the document. */
Model *load_run(GPtrArray *run);
char *render_to_string(Document *document, Renderer *render, unsigned width);

char *folded_string(const Model *model, const Selection *selection);

#endif
