/* Holds the three cache simulations to a plain LRU model, access by access. */
#include "core/code_cache.h"
#include "core/data_cache.h"
#include "core_host.h"
#include "core_lru.h"

enum {
    STEPS = 20000,
    THREADS = 3,
    PAGE = 4096
};

static const CacheGeometry geometries[] = {
    {32768, 8, 64}, {64, 1, 64},    {512, 8, 64},    {320, 5, 64},   {2048, 1, 32},
    {1536, 3, 64},  {6144, 12, 32}, {8192, 16, 128}, {4352, 17, 64}, {32768, 2, 4096}};

/* Two stretches, each as large as the cache, that differ only in high bits. */
static uint64_t random_address(CacheGeometry geometry)
{
    uint64_t start = random_below(2) ? 0x400000 : UINT64_C(0x7f0000400000);
    return start + random_below(geometry.bytes + geometry.line_bytes);
}

static bool lies_in(const Lru *model, const LruLine *line, uint64_t address, uint64_t bytes)
{
    uint64_t start = line->number * model->line_bytes;
    return start >= address && start < address + bytes;
}

static void check_data_caches(CacheGeometry geometry)
{
    Lru model = lru_new(geometry.bytes, geometry.ways, geometry.line_bytes);
    Cache cache = cache_layout(geometry);
    cache.tags = host_alloc(cache.tag_bytes);
    DataCache d1;
    data_cache_init(&d1, geometry, host_alloc);
    uint64_t time = 0;
    unsigned results_seen = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t address = random_address(geometry);
        if (!random_below(50)) {
            uint64_t start = address / PAGE * PAGE, bytes = PAGE * (1 + random_below(3));
            cache_mark_remapped(&cache, start, bytes);
            data_cache_mark_remapped(&d1, start, bytes);
            for (uint64_t i = 0; i < model.count; i++)
                model.lines[i].remapped |= lies_in(&model, &model.lines[i], start, bytes);
            continue;
        }
        unsigned bytes = 1 + (unsigned)random_below(32);
        model.hit_remapped = false;
        unsigned expected = lru_misses(&model, address, bytes) ? CACHE_MISS : CACHE_HIT;
        expected |= model.hit_remapped ? CACHE_REMAPPED : 0;
        assert_int_equal(cache_access(&cache, address, bytes), expected);
        assert_int_equal(data_cache_access(&d1, d1.shape, address, bytes, &time), expected);
        results_seen |= 1U << expected;

        /* Generated code finds a line that has just been used by its hint. */
        uint64_t last_line = (address + bytes - 1) / geometry.line_bytes;
        uint32_t offset = d1.hints[last_line % DATA_HINTS] - (uint32_t)(uintptr_t)d1.lines;
        assert_int_equal(d1.lines[offset / sizeof(DataLine)].start,
                         last_line * geometry.line_bytes);
    }
    assert_true(results_seen & 1U << CACHE_HIT);
    assert_true(results_seen & 1U << CACHE_MISS);
    assert_true(results_seen & 1U << CACHE_REMAPPED);
    host_free(cache.tags, cache.tag_bytes);
    host_free(d1.lines, d1.line_count * sizeof *d1.lines);
    host_free(d1.hints, DATA_HINTS * sizeof *d1.hints);
}

static void data_caches_are_lru(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(geometries); i++)
        check_data_caches(geometries[i]);
}

/* What generated code and its call-out do together. */
static bool fetch_misses(CodeCache *cache, Table *lines, uint64_t number, int64_t time)
{
    CodeLine *line = table_find(lines, number);
    if (!line) {
        line = host_alloc(sizeof *line);
        *line = (CodeLine){CODE_LINE_ABSENT, number};
        table_add(lines, number, line);
    }
    bool absent = line->last_use < 0;
    line->last_use = time;
    if (absent)
        code_cache_fill(cache, cache->shape, line);
    return absent;
}

static void free_line(void *line)
{
    host_free(line, sizeof(CodeLine));
}

static void evict_from_model(Lru *model, uint64_t address, uint64_t bytes)
{
    for (uint64_t i = model->count; i--;)
        if (lies_in(model, &model->lines[i], address, bytes))
            model->lines[i] = model->lines[--model->count];
}

static void check_code_cache(CacheGeometry geometry)
{
    CodeCache cache;
    code_cache_init(&cache, geometry);
    Table lines = {0};
    Lru models[THREADS];
    ParkedLine *parked[THREADS];
    for (int thread = 0; thread < THREADS; thread++) {
        models[thread] = lru_new(geometry.bytes, geometry.ways, geometry.line_bytes);
        parked[thread] = host_alloc(cache.slot_count * sizeof(ParkedLine));
    }

    uint64_t running = 0;
    for (int64_t time = 0; time < STEPS; time++) {
        uint64_t address = random_address(geometry), number = address / geometry.line_bytes;
        if (!random_below(100)) {
            code_cache_park(&cache, parked[running]);
            running = random_below(THREADS);
            code_cache_unpark(&cache, parked[running]);
        } else if (!random_below(500)) {
            code_cache_evict(&cache, address / PAGE * PAGE, PAGE);
            evict_from_model(&models[running], address / PAGE * PAGE, PAGE);
        } else {
            assert_int_equal(fetch_misses(&cache, &lines, number, time),
                             lru_line_misses(&models[running], number));
        }
    }

    for (int thread = 0; thread < THREADS; thread++)
        host_free(parked[thread], cache.slot_count * sizeof(ParkedLine));
    host_free(cache.slots, cache.slot_count * sizeof(CodeLine *));
    table_clear(&lines, free_line);
}

static void code_cache_is_lru_for_each_thread(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(geometries); i++)
        check_code_cache(geometries[i]);
}

static void only_impossible_geometries_are_refused(void **state)
{
    (void)state;
    static const CacheGeometry impossible[] = {{0, 1, 64},
                                               {32768, 0, 64},
                                               {32768, 8, 0},
                                               {32768, 8, 16},
                                               {24576, 8, 48},
                                               {32768, 1, 8192},
                                               {24576, 8, 64},
                                               {32800, 8, 64},
                                               {64, 2, 64},
                                               {65536, 8, 64},
                                               {32768, UINT64_C(1) << 58, 64}};
    for (size_t i = 0; i < COUNT_OF(geometries); i++)
        assert_null(cache_geometry_problem(geometries[i], 32800));
    for (size_t i = 0; i < COUNT_OF(impossible); i++)
        assert_non_null(cache_geometry_problem(impossible[i], 32800));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_caches_are_lru),
        cmocka_unit_test(code_cache_is_lru_for_each_thread),
        cmocka_unit_test(only_impossible_geometries_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
