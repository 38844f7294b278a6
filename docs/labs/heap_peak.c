/* Appends numbers to an array that doubles when it is full, as C++'s std::vector does. */
#include <stdlib.h>

#define COUNT 100000
#ifndef FIRST_CAPACITY
#define FIRST_CAPACITY 16
#endif

static int *items;
static size_t length, capacity;

static void grow(void)
{
    capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
    int *larger = malloc(capacity * sizeof *larger);
    if (!larger)
        abort();
    for (size_t i = 0; i < length; i++)
        larger[i] = items[i];
    free(items);
    items = larger;
}

static void append(int item)
{
    if (length == capacity)
        grow();
    items[length++] = item;
}

int main(void)
{
    for (int i = 0; i < COUNT; i++)
        append(i);
    free(items);
    return 0;
}
