/* Holds the recorder's models of data to plain and slow ones. */
#include "core_host.h"
#include "data/miss_kinds.h"
#include "data/order.h"
#include "data/range_map.h"

static void range_map_gives_the_latest_range(void **state)
{
    (void)state;
    enum {
        RANGES = 200,
        GRAIN = 1 << RANGE_GRAIN_BITS
    };
    uint64_t starts[RANGES], ends[RANGES];
    size_t blocks_before = test_live_blocks;
    RangeMap map = {0};
    for (uint32_t i = 0; i < RANGES; i++) {
        starts[i] = (random_magnitude() >> 24) * GRAIN;
        ends[i] = starts[i] + (1 + (random_magnitude() >> 26)) * GRAIN;
        range_map_set(&map, starts[i], ends[i] - starts[i], i + 1);
        for (int probe = 0; probe < 50; probe++) {
            uint64_t address = (probe % 2 ? starts : ends)[random_below(i + 1)] - random_below(2);
            uint32_t expected = i + 1;
            while (expected && (address < starts[expected - 1] || address >= ends[expected - 1]))
                expected--;
            assert_int_equal(range_map_at(&map, address), expected);
        }
    }
    range_map_clear(&map);
    assert_int_equal(test_live_blocks, blocks_before);
}

static void miss_kinds_follow_the_reuse_distance(void **state)
{
    (void)state;
    enum {
        CAPACITY = 24,
        LINES = 100,
        LINE_BYTES = 64
    };
    int last_use[LINES] = {0};
    IdealCache cache;
    ideal_cache_init(&cache, (CacheGeometry){(uint64_t)CAPACITY * LINE_BYTES, 3, LINE_BYTES});
    for (int time = 1; time < 50000; time++) {
        /* Long stretches without a miss fill the log. */
        uint64_t line = random_below(1 + random_below(time % 20000 < 10000 ? LINES : CAPACITY / 2));
        int distance = 0;
        for (int other = 0; other < LINES; other++)
            distance += last_use[other] > last_use[line];
        MissKind expected = distance < CAPACITY ? MISS_CONFLICT : MISS_CAPACITY;
        assert_int_equal(ideal_cache_access(&cache, line * 7 * LINE_BYTES, 8),
                         last_use[line] ? expected : MISS_COLD);
        last_use[line] = time;
    }
    ideal_cache_clear(&cache);
}

enum {
    THREADS = 20,
    SPANS = 3 * THREADS
};

static const Span *spans[SPANS];
static uint64_t ancestors[SPANS]; /* a bit for each span that precedes it */
static unsigned span_count;

/* Returns its index. */
static unsigned note_span(const Strand *strand, uint64_t preceded_by)
{
    spans[span_count] = strand->current;
    ancestors[span_count] = preceded_by | UINT64_C(1) << span_count;
    return span_count++;
}

/* Each thread is joined by its creator, or by one of that one's ancestors. */
static void order_is_the_closure_of_creations_and_joins(void **state)
{
    (void)state;
    static Strand *strands[THREADS]; /* they are never freed */
    unsigned latest[THREADS], creators[THREADS] = {0}, count = 1;
    strands[0] = order_create(NULL, 1);
    latest[0] = note_span(strands[0], 0);
    for (int step = 0; step < 200; step++) {
        unsigned one = random_below(count), creator = creators[one];
        if (strands[one]->joined_in)
            continue;
        while (strands[creator]->joined_in)
            creator = creators[creator];
        if (one && !random_below(3)) {
            order_join(strands[creator], strands[one]);
            latest[creator] =
                note_span(strands[creator], ancestors[latest[creator]] | ancestors[latest[one]]);
        } else if (count < THREADS) {
            strands[count] = order_create(strands[one], count + 1);
            creators[count] = one;
            latest[count] = note_span(strands[count], ancestors[latest[one]]);
            latest[one] = note_span(strands[one], ancestors[latest[one]]);
            count++;
        }
    }
    assert_int_equal(count, THREADS);
    for (unsigned a = 0; a < span_count; a++)
        for (unsigned b = 0; b < span_count; b++)
            assert_int_equal(order_precedes(spans[a], spans[b]), ancestors[b] >> a & 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(range_map_gives_the_latest_range),
        cmocka_unit_test(miss_kinds_follow_the_reuse_distance),
        cmocka_unit_test(order_is_the_closure_of_creations_and_joins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
