/* Recursion of both kinds, with leaves of known cost.
 *
 *   main > fib                      21,891 calls, of which 21,890 by itself
 *   main > ping > pong > ping ...   50 calls of each; `bottom`, 100,000, under the last
 *   main > wrapper > shared         30,000
 *   main > shared                   30,000
 *
 * With CHANGED, `wrapper` calls `added`, 50,000, in place of `shared`.
 */
#include "../probe.h"

LEAF(bottom, 100000);
LEAF(shared, 30000);
LEAF(added, 50000);

static long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void ping(int n);

static void pong(int n)
{
    if (n > 1)
        ping(n - 1);
    else
        bottom();
}

static void ping(int n)
{
    pong(n);
}

static void wrapper(void)
{
#ifdef CHANGED
    added();
#else
    shared();
#endif
}

int main(void)
{
    ping(50);
    wrapper();
    shared();
    return fib(20) != 6765;
}
