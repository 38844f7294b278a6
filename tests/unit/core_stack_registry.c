/* Holds the registry of suspended stacks to a plain array. */
#include "core/stack_registry.h"
#include "core_host.h"

enum {
    PLACES = 300,
    STACK_BYTES = 2048,
    STEPS = 20000
};

static Stack *add_stack(uint64_t place)
{
    Stack *stack = stack_new((place + 1) * STACK_BYTES, NULL, (Frame){0});
    registry_add(stack);
    return stack;
}

static void registry_lists_stacks_by_base(void **state)
{
    (void)state;
    /* A stack that is in use survives a newcomer in its memory, so a place can hold two. */
    static Stack *model[PLACES][2];
    size_t blocks_before = test_live_blocks;
    for (int step = 0; step < STEPS; step++) {
        uint64_t place = random_below(PLACES);
        Stack **pair = model[place];
        if (random_below(3)) {
            bool survives = pair[0] && pair[0]->in_use;
            registry_evict_at((place + 1) * STACK_BYTES + random_below(64));
            pair[1] = NULL;
            pair[survives] = add_stack(place);
            pair[0]->in_use = survives || random_below(2);
        } else if (pair[0]) {
            stack_free(pair[0]);
            pair[0] = pair[1];
            pair[1] = NULL;
        }

        place = random_below(PLACES);
        const Stack *seen = registry_above((place + 1) * STACK_BYTES - random_below(STACK_BYTES));
        for (uint64_t end = place + 10; place < end && place < PLACES; place++)
            for (int i = 0; i < 2 && model[place][i]; i++) {
                assert_ptr_equal(seen, model[place][i]);
                seen = registry_next(model[place][i]);
            }
    }
    for (Stack *stack; (stack = registry_above(0));)
        stack_free(stack);
    assert_int_equal(test_live_blocks, blocks_before);
}

static unsigned height_of(const Stack *stack)
{
    if (!stack)
        return 0;
    unsigned left = height_of(stack->left), right = height_of(stack->right);
    return 1 + (left > right ? left : right);
}

/* Go programs keep stacks by the hundred thousand, and allocate them in order. */
static void registry_stays_shallow(void **state)
{
    (void)state;
    enum {
        COUNT_BITS = 14
    };
    for (uint64_t place = 0; place < 1 << COUNT_BITS; place++)
        add_stack(place);
    for (const Stack *stack = registry_above(0); stack; stack = registry_next(stack))
        assert_in_range(height_of(stack), 1, 3 * COUNT_BITS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(registry_lists_stacks_by_base),
        cmocka_unit_test(registry_stays_shallow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
