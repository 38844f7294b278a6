#include "core/stack_registry.h"

enum {
    FIRST_FRAMES = 16,
    /* Bases this close belong to one piece of memory: no usable stack is smaller. */
    SAME_BASE_BYTES = 256,
    MAX_SUSPENDED = 1 << 20
};

/* A treap: in order of base from left to right, and of a hashed ticket from top to bottom. */
static Stack *tree;
static size_t count;
static uint64_t last_ticket;

static Stack *all_stacks;

Stack *stack_new(uint64_t base, Path *root, Frame first)
{
    Stack *stack = host_alloc(sizeof *stack);
    stack->frames = array_reserve(NULL, &stack->capacity, FIRST_FRAMES, sizeof(Frame));
    stack->top = stack->frames;
    *stack->top = first;
    stack->base = base;
    stack->root = root;
    stack->next = all_stacks;
    if (all_stacks)
        all_stacks->link = &stack->next;
    *(stack->link = &all_stacks) = stack;
    return stack;
}

void stacks_forget_code(void)
{
    for (Stack *stack = all_stacks; stack; stack = stack->next)
        for (size_t i = 0; i < stack->capacity; i++)
            stack->frames[i].resume = NULL;
}

static bool comes_after(const Stack *stack, uint64_t base, uint64_t ticket)
{
    return stack->base != base ? stack->base > base : stack->ticket > ticket;
}

static Stack *first_after(uint64_t base, uint64_t ticket)
{
    Stack *first = NULL;
    for (Stack *stack = tree; stack;)
        if (comes_after(stack, base, ticket)) {
            first = stack;
            stack = stack->left;
        } else {
            stack = stack->right;
        }
    return first;
}

Stack *registry_above(uint64_t sp)
{
    return first_after(sp, 0);
}

Stack *registry_next(const Stack *stack)
{
    return first_after(stack->base, stack->ticket);
}

static bool outranks(const Stack *stack, const Stack *other)
{
    return hash_key(stack->ticket) > hash_key(other->ticket);
}

static Stack **link_towards(Stack *from, const Stack *stack)
{
    return comes_after(from, stack->base, stack->ticket) ? &from->left : &from->right;
}

static void unregister(Stack *stack)
{
    if (!stack->ticket)
        return;
    Stack **link = &tree, *left = stack->left, *right = stack->right;
    while (*link != stack)
        link = link_towards(*link, stack);
    /* Zips its two subtrees together. */
    while (left && right)
        if (outranks(left, right)) {
            *link = left;
            link = &left->right;
            left = *link;
        } else {
            *link = right;
            link = &right->left;
            right = *link;
        }
    *link = left ? left : right;
    stack->ticket = 0;
    count--;
}

void stack_move_base(Stack *stack, uint64_t base)
{
    unregister(stack);
    stack->base = base;
}

void stack_free(Stack *stack)
{
    unregister(stack);
    *stack->link = stack->next;
    if (stack->next)
        stack->next->link = stack->link;
    while (stack->watch_count) {
        Watch watch = stack->watches[--stack->watch_count];
        watch.notify(watch.data, false);
    }
    host_free(stack->watches, stack->watch_capacity * sizeof(Watch));
    host_free(stack->frames, stack->capacity * sizeof(Frame));
    host_free(stack, sizeof *stack);
}

void registry_evict_at(uint64_t base)
{
    Stack *stack = registry_above(base - SAME_BASE_BYTES);
    while (stack && stack->base < base + SAME_BASE_BYTES) {
        Stack *next = registry_next(stack);
        if (!stack->in_use)
            stack_free(stack);
        stack = next;
    }
}

void registry_add(Stack *stack)
{
    if (stack->ticket)
        return;
    /* A stack that is dropped loses only its frames: it starts afresh if it is ever resumed. */
    if (count >= MAX_SUSPENDED)
        registry_evict_at(tree->base);
    stack->ticket = ++last_ticket;
    count++;

    Stack **link = &tree, **left = &stack->left, **right = &stack->right;
    while (*link && outranks(*link, stack))
        link = link_towards(*link, stack);
    /* Unzips the subtree whose place it takes. */
    for (Stack *rest = *link; rest;)
        if (comes_after(rest, stack->base, stack->ticket)) {
            *right = rest;
            right = &rest->left;
            rest = *right;
        } else {
            *left = rest;
            left = &rest->right;
            rest = *left;
        }
    *left = *right = NULL;
    *link = stack;
}
