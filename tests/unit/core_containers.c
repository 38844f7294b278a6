/* Holds the containers and the set of touched pages to plain arrays. */
#include <string.h>

#include "core/pages.h"
#include "core_host.h"

static void array_keeps_its_elements_and_adds_zeros(void **state)
{
    (void)state;
    uint32_t *array = NULL;
    size_t capacity = 0, filled = 0;
    for (int step = 0; step < 200; step++) {
        size_t count = filled + 1 + random_below(step % 50 ? 8 : 3 * filled);
        array = array_reserve(array, &capacity, count, sizeof *array);
        assert_in_range(capacity, count, 2 * count);
        for (size_t i = 0; i < capacity; i++)
            assert_int_equal(array[i], i < filled ? i + 1 : 0);
        for (; filled < count; filled++)
            array[filled] = (uint32_t)filled + 1;
    }
    host_free(array, capacity * sizeof *array);
}

static void pool_elements_never_move(void **state)
{
    (void)state;
    typedef struct {
        uint32_t words[3];
    } Element;
    enum {
        IDS = 3 * POOL_BLOCK_ELEMENTS
    };
    static Pool pool;
    static Element *elements[IDS];
    for (uint32_t id = 1; id < IDS; id++) {
        elements[id] = pool_add(&pool, sizeof(Element));
        assert_int_equal(pool.last_id, id);
        assert_memory_equal(elements[id], &(Element){0}, sizeof(Element));
        *elements[id] = (Element){{id, id, id}};
    }
    for (uint32_t id = 1; id < IDS; id++) {
        assert_ptr_equal(pool_at(&pool, id, sizeof(Element)), elements[id]);
        assert_int_equal(elements[id]->words[0], id);
    }
}

static void mark_released(void *present)
{
    assert_true(*(bool *)present);
    *(bool *)present = false;
}

static void table_finds_just_what_was_added(void **state)
{
    (void)state;
    static bool present[4096];
    size_t blocks_before = test_live_blocks;
    Table table = {0};
    /* Keys that differ in one stretch of bits only, as addresses and pairs of ids do. */
    for (unsigned shift = 0; shift <= 52; shift += 13) {
        for (size_t step = 0; step < 2 * COUNT_OF(present); step++) {
            uint64_t index = random_below(COUNT_OF(present));
            assert_ptr_equal(table_find(&table, index << shift),
                             present[index] ? &present[index] : NULL);
            if (!present[index])
                table_add(&table, index << shift, &present[index]);
            present[index] = true;
        }
        table_clear(&table, mark_released);
        assert_null(memchr(present, true, sizeof present));
    }
    assert_int_equal(test_live_blocks, blocks_before);
}

enum {
    MODEL_PAGES = 20000
};

static bool touched[MODEL_PAGES];
static uint64_t model_start, last_stretch_end;

static uint64_t address_of(uint64_t page)
{
    return model_start + page * PAGE_BYTES;
}

static void forget_in_model(uint64_t address, uint64_t bytes)
{
    /* Stretches come in order, and each is as long as it can be. */
    assert_true(bytes && (!last_stretch_end || address > last_stretch_end));
    last_stretch_end = address + bytes;
    for (uint64_t at = address; at < address + bytes; at += PAGE_BYTES)
        mark_released(&touched[(at - model_start) / PAGE_BYTES]);
}

static void change_pages(PageSet *pages)
{
    const uint64_t half = MODEL_PAGES / 2;
    uint64_t count = random_below(random_below(4) ? 130 : half);
    uint64_t first = random_below(MODEL_PAGES - count + 1);
    switch (random_below(3)) {
    case 0:
        for (uint64_t page = first; page < first + count; page += 1 + !random_below(20)) {
            pages_touch(pages, address_of(page) + random_below(PAGE_BYTES));
            touched[page] = true;
        }
        break;
    case 1:
        last_stretch_end = 0;
        pages_forget(pages, address_of(first), count * PAGE_BYTES, forget_in_model);
        assert_null(memchr(&touched[first], true, count));
        break;
    default:
        first = random_below(half - count);
        uint64_t to = half + random_below(half - count);
        pages_copy(pages, address_of(first), address_of(to), count * PAGE_BYTES);
        for (uint64_t i = 0; i < count; i++)
            touched[to + i] |= touched[first + i];
    }
}

static void pages_are_touched_until_forgotten(void **state)
{
    (void)state;
    static const uint64_t starts[] = {0, UINT64_C(0x7ffe12345000)};
    size_t blocks_before = test_live_blocks;
    PageSet pages = {0};
    for (int round = 0; round < 10; round++) {
        model_start = starts[round % 2];
        memset(touched, 0, sizeof touched);
        for (int step = 0; step < 100; step++)
            change_pages(&pages);
        for (uint64_t page = 0; page < MODEL_PAGES; page++)
            assert_int_equal(pages_touched(&pages, address_of(page) + random_below(PAGE_BYTES)),
                             touched[page]);
        pages_clear(&pages);
    }
    assert_int_equal(test_live_blocks, blocks_before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(array_keeps_its_elements_and_adds_zeros),
        cmocka_unit_test(pool_elements_never_move),
        cmocka_unit_test(table_finds_just_what_was_added),
        cmocka_unit_test(pages_are_touched_until_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
