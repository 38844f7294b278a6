/* Calls into libstore.so through the PLT. `saves` makes two allocations; the others are low. */
#include <stdlib.h>

void *store_new(void);
void store_put(void);
void store_give_up(void);

static void *volatile sink;

__attribute__((noinline)) void *creates(void)
{
    return store_new();
}

__attribute__((noinline)) void saves(void)
{
    store_put();
}

__attribute__((noinline)) void gives_up(int is_error)
{
    if (is_error) {
        sink = malloc(8);
        store_give_up();
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    free(creates());
    saves();
    gives_up(argc > 1);
    return 0;
}
