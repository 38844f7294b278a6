/* A library for `client`: its functions are low, medium with two sites, and failing. */
#include <stdlib.h>

static void *volatile kept;

void *store_new(void)
{
    return calloc(1, 8);
}

void store_put(void)
{
    kept = malloc(8);
    kept = malloc(16);
}

void store_give_up(void)
{
    abort();
}
