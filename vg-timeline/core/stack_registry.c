#include "core/stack_registry.h"

enum {
    FIRST_FRAMES = 16,
    /* Bases this close belong to one piece of memory: no usable stack is smaller. */
    SAME_BASE_BYTES = 256,
    MAX_SUSPENDED = 1 << 20
};

typedef struct {
    uint64_t base;
    Stack *stack;
} Entry;

static Entry *entries;
static size_t capacity, count;

Stack *stack_new(uint64_t base, Path *root, Frame first)
{
    Stack *stack = host_alloc(sizeof *stack);
    stack->frames = array_reserve(NULL, &stack->capacity, FIRST_FRAMES, sizeof(Frame));
    stack->top = stack->frames;
    *stack->top = first;
    stack->base = base;
    stack->root = root;
    return stack;
}

static size_t first_at_or_above(uint64_t address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (entries[middle].base < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void unregister(Stack *stack)
{
    if (!stack->registered)
        return;
    size_t index = first_at_or_above(stack->base);
    while (entries[index].stack != stack)
        index++;
    __builtin_memmove(&entries[index], &entries[index + 1], (--count - index) * sizeof(Entry));
    stack->registered = false;
}

void stack_move_base(Stack *stack, uint64_t base)
{
    unregister(stack);
    stack->base = base;
}

void stack_free(Stack *stack)
{
    unregister(stack);
    host_free(stack->frames, stack->capacity * sizeof(Frame));
    host_free(stack, sizeof *stack);
}

void registry_evict_at(uint64_t base)
{
    size_t index = first_at_or_above(base - SAME_BASE_BYTES);
    while (index < count && entries[index].base < base + SAME_BASE_BYTES)
        if (entries[index].stack->in_use)
            index++;
        else
            stack_free(entries[index].stack);
}

void registry_add(Stack *stack)
{
    if (stack->registered)
        return;
    /* A stack that is dropped loses only its frames: it starts afresh if it is ever resumed. */
    if (count >= MAX_SUSPENDED)
        registry_evict_at(entries[count / 2].base);
    entries = array_reserve(entries, &capacity, count + 1, sizeof(Entry));
    size_t index = first_at_or_above(stack->base);
    __builtin_memmove(&entries[index + 1], &entries[index], (count++ - index) * sizeof(Entry));
    entries[index] = (Entry){stack->base, stack};
    stack->registered = true;
}

Stack *registry_above(uint64_t sp, size_t rank)
{
    size_t index = first_at_or_above(sp) + rank;
    return index < count ? entries[index].stack : NULL;
}
