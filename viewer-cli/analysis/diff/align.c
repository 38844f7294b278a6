/* After a mismatch, the two sequences are taken up again at the nearest place where a run of
 * several items agrees. Finding that place takes time in proportion to its distance, which Myers's
 * algorithm cannot promise. The gaps that are left get the same treatment with shorter runs. */
#include "analysis/diff/align.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    DETOUR_FACTOR = 8
};

static const size_t run_lengths[] = {32, 8, 2, 1};
static const uint64_t radix = 0x9e3779b97f4a7c15;

typedef struct {
    /* Polynomial hashes of each prefix, from which that of any run follows in one step. */
    uint64_t *prefixes[SIDE_COUNT];
    size_t run_length;
    uint64_t run_power;
    GHashTable *seen[SIDE_COUNT]; /* a run's hash to 1 + its first distance from the mismatch */
} Aligner;

uint64_t hash_more(uint64_t hash, uint64_t value)
{
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

uint64_t hash_more_text(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static uint64_t item_at(const Aligner *aligner, Side side, size_t at)
{
    return aligner->prefixes[side][at + 1] - aligner->prefixes[side][at] * radix;
}

static uint64_t run_at(const Aligner *aligner, Side side, size_t at)
{
    const uint64_t *prefix = aligner->prefixes[side] + at;
    return prefix[aligner->run_length] - prefix[0] * aligner->run_power;
}

static size_t length_of(const Gap *gap, Side side)
{
    return gap->end[side] - gap->start[side];
}

static bool is_two_sided(const Gap *gap)
{
    return length_of(gap, OLD) && length_of(gap, NEW);
}

static void trim(const Aligner *aligner, Gap *gap)
{
    while (is_two_sided(gap) &&
           item_at(aligner, OLD, gap->start[OLD]) == item_at(aligner, NEW, gap->start[NEW])) {
        gap->start[OLD]++;
        gap->start[NEW]++;
    }
    while (is_two_sided(gap) &&
           item_at(aligner, OLD, gap->end[OLD] - 1) == item_at(aligner, NEW, gap->end[NEW] - 1)) {
        gap->end[OLD]--;
        gap->end[NEW]--;
    }
}

static bool find_nearest_run(const Aligner *aligner, const Gap *rest, size_t skips[SIDE_COUNT])
{
    size_t run = aligner->run_length;
    if (MIN(length_of(rest, OLD), length_of(rest, NEW)) < run)
        return false;
    g_hash_table_remove_all(aligner->seen[OLD]);
    g_hash_table_remove_all(aligner->seen[NEW]);
    for (size_t skip = 0; skip + run <= MAX(length_of(rest, OLD), length_of(rest, NEW)); skip++) {
        for (Side side = OLD; side < SIDE_COUNT; side++) {
            if (skip + run > length_of(rest, side))
                continue;
            gpointer hash = GSIZE_TO_POINTER(run_at(aligner, side, rest->start[side] + skip));
            gpointer twin = g_hash_table_lookup(aligner->seen[other_side(side)], hash);
            if (twin) {
                skips[side] = skip;
                skips[other_side(side)] = GPOINTER_TO_SIZE(twin) - 1;
                return true;
            }
            if (!g_hash_table_contains(aligner->seen[side], hash))
                g_hash_table_insert(aligner->seen[side], hash, GSIZE_TO_POINTER(skip + 1));
        }
    }
    return false;
}

/* In a loop, an insertion can look like a shorter removal from the next round, which a further gap
 * would have to make up for. So a nearby skip of the longer sequence alone is preferred. */
static void prefer_longer_side(const Aligner *aligner, const Gap *rest, size_t skips[SIDE_COUNT])
{
    Side longer = length_of(rest, NEW) > length_of(rest, OLD) ? NEW : OLD,
         shorter = other_side(longer);
    if (skips[longer] > skips[shorter])
        return;
    size_t farthest =
        MIN(DETOUR_FACTOR * skips[shorter], length_of(rest, longer) - length_of(rest, shorter));
    uint64_t wanted = run_at(aligner, shorter, rest->start[shorter]);
    for (size_t skip = 1; skip <= farthest; skip++) {
        if (run_at(aligner, longer, rest->start[longer] + skip) == wanted) {
            skips[longer] = skip;
            skips[shorter] = 0;
            return;
        }
    }
}

static void narrow_gap(const Aligner *aligner, Gap rest, GArray *gaps)
{
    size_t skips[SIDE_COUNT];
    /* A run that agrees at the mismatch itself can only be a collision of hashes. */
    for (trim(aligner, &rest); find_nearest_run(aligner, &rest, skips) && skips[OLD] + skips[NEW];
         trim(aligner, &rest)) {
        prefer_longer_side(aligner, &rest, skips);
        Gap gap = rest;
        for (Side side = OLD; side < SIDE_COUNT; side++)
            gap.end[side] = rest.start[side] += skips[side];
        g_array_append_val(gaps, gap);
    }
    if (length_of(&rest, OLD) || length_of(&rest, NEW))
        g_array_append_val(gaps, rest);
}

/* Takes over `gaps`. */
static GArray *narrow_gaps(Aligner *aligner, GArray *gaps, size_t run_length)
{
    aligner->run_length = run_length;
    aligner->run_power = 1;
    for (size_t i = 0; i < run_length; i++)
        aligner->run_power *= radix;
    GArray *narrower = g_array_new(FALSE, FALSE, sizeof(Gap));
    for (guint i = 0; i < gaps->len; i++)
        narrow_gap(aligner, g_array_index(gaps, Gap, i), narrower);
    g_array_unref(gaps);
    return narrower;
}

static void hash_prefixes(uint64_t *prefixes, const GArray *sequence, bool is_strict)
{
    for (guint i = 0; i < sequence->len; i++) {
        const Token *token = &g_array_index(sequence, Token, i);
        prefixes[i + 1] = prefixes[i] * radix + (is_strict ? token->strict : token->loose);
    }
}

GArray *align(GArray *const sequences[SIDE_COUNT])
{
    Aligner aligner;
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        aligner.prefixes[side] = g_new0(uint64_t, (size_t)sequences[side]->len + 1);
        aligner.seen[side] = g_hash_table_new(NULL, NULL);
    }
    Gap whole = {.end = {sequences[OLD]->len, sequences[NEW]->len}};
    GArray *gaps = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Gap)), whole);
    for (int is_strict = 1; is_strict >= 0 && gaps->len; is_strict--) {
        for (Side side = OLD; side < SIDE_COUNT; side++)
            hash_prefixes(aligner.prefixes[side], sequences[side], is_strict);
        for (size_t i = 0; i < G_N_ELEMENTS(run_lengths); i++)
            gaps = narrow_gaps(&aligner, gaps, run_lengths[i]);
    }
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        g_free(aligner.prefixes[side]);
        g_hash_table_unref(aligner.seen[side]);
    }
    return gaps;
}
