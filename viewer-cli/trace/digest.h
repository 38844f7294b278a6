/* Hashes of canonical content: one for each stream, and from those one for any list of streams. */
#ifndef VGT_TRACE_DIGEST_H
#define VGT_TRACE_DIGEST_H

#include <glib.h>
#include <stdint.h>

#include "base/hexadecimal.h"

/* The payload of an END chunk. */
typedef struct {
    uint8_t bytes[16];
} TraceDigest;

typedef struct {
    TraceDigest run;
    GHashTable *of_stream; /* name to TraceDigest */
} TraceDigests;

TraceDigests *trace_digests_new(void);
TraceDigests *trace_digests_ref(TraceDigests *digests);
void trace_digests_unref(TraceDigests *digests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceDigests, trace_digests_unref)

void trace_digests_set(TraceDigests *digests, uint64_t stream, const TraceDigest *digest);

/* Extends `chain`, which starts as zeros, by a stream's digest if there is one. */
void trace_digests_chain(const TraceDigests *digests, uint64_t stream, TraceDigest *chain);

/* The caller frees it. */
char *trace_digest_text(const TraceDigest *digest);

#endif
