/* Adds up one matrix twice, in two orders. -DPADDING=N puts N unused numbers after each row. */
#define SIZE 256
#ifndef PADDING
#define PADDING 0
#endif

/* volatile makes the compiler read every number once, in the order that is written here. */
static _Alignas(64) volatile int matrix[SIZE][SIZE + PADDING];

__attribute__((noinline)) static int by_rows(void)
{
    int sum = 0;
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            sum += matrix[row][column];
    return sum;
}

__attribute__((noinline)) static int by_columns(void)
{
    int sum = 0;
    for (int column = 0; column < SIZE; column++)
        for (int row = 0; row < SIZE; row++)
            sum += matrix[row][column];
    return sum;
}

int main(void)
{
    int first = by_rows();
    int second = by_columns();
    return first == second ? 0 : 1;
}
