/* Computes one Fibonacci number twice: by its definition, and remembering what is known. */
#include <stdio.h>

#define N 24

static long fib(int n)
{
    if (n < 2)
        return n;
    return fib(n - 1) + fib(n - 2);
}

static long fib_memo(int n)
{
    static long known[N + 1];

    if (n < 2)
        return n;
    if (!known[n])
        known[n] = fib_memo(n - 1) + fib_memo(n - 2);
    return known[n];
}

int main(void)
{
    printf("%ld\n", fib(N));
    printf("%ld\n", fib_memo(N));
    return 0;
}
