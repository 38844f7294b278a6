/* A recursive-descent shape: three rules that each call all three.
 * Usage: path_explosion [depth]      (default 13)
 *
 * Right result: (3^depth - 1) / 2 rule calls, each on a distinct call path
 * (797,161 at depth 13), and 3^(depth-1) calls of token (531,441 x 10 =
 * 5,314,410 instructions).  Prints both counts.  A recorder that caps its tree
 * says so and keeps the per-function totals exact.
 */
#include "probe.h"

LEAF(token, 10);

static long rules, tokens;
static void expression(int), term(int), factor(int);

#define RULE(name)          \
    static void name(int n) \
    {                       \
        rules++;            \
        if (n == 1) {       \
            tokens++;       \
            token();        \
            return;         \
        }                   \
        expression(n - 1);  \
        term(n - 1);        \
        factor(n - 1);      \
    }
RULE(expression)
RULE(term)
RULE(factor)

int main(int argc, char **argv)
{
    expression(argc > 1 ? atoi(argv[1]) : 13);
    printf("%ld rules, %ld tokens\n", rules, tokens);
}
