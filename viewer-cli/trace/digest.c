#include "trace/digest.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

TraceDigests *trace_digests_new(void)
{
    TraceDigests *digests = g_rc_box_new0(TraceDigests);
    digests->of_stream = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return digests;
}

TraceDigests *trace_digests_ref(TraceDigests *digests)
{
    return g_rc_box_acquire(digests);
}

static void clear_digests(gpointer digests)
{
    g_hash_table_unref(((TraceDigests *)digests)->of_stream);
}

void trace_digests_unref(TraceDigests *digests)
{
    g_rc_box_release_full(digests, clear_digests);
}

void trace_digests_set(TraceDigests *digests, uint64_t stream, const TraceDigest *digest)
{
    g_hash_table_insert(digests->of_stream, GSIZE_TO_POINTER(stream),
                        g_memdup2(digest, sizeof *digest));
}

void trace_digests_chain(const TraceDigests *digests, uint64_t stream, TraceDigest *chain)
{
    const TraceDigest *next = g_hash_table_lookup(digests->of_stream, GSIZE_TO_POINTER(stream));
    if (!next)
        return;
    const TraceDigest pair[] = {*chain, *next};
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(pair, sizeof pair));
    memcpy(chain->bytes, hash.digest, sizeof chain->bytes);
}

char *trace_digest_text(const TraceDigest *digest)
{
    return hexadecimal(digest->bytes, sizeof digest->bytes);
}
