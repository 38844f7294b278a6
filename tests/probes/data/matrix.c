/* Sums a matrix of 512 by 512 doubles by rows, then by columns, and walks a list. Usage: matrix
 *
 * Right result, with the default D1: sum_rows has a stride of 8 and 32,768 cold misses, one for
 * each line. sum_columns has a stride of 4,096 and misses at all 262,144 accesses. The list's 1,000
 * nodes come from one line, and sum_list reads each one's `weight` and `next` once.
 */
#include "../probe.h"

enum {
    SIDE = 512,
    NODES = 1000
};

static _Alignas(4096) double matrix[SIDE][SIDE];

struct node {
    char label[48];
    long weight;
    struct node *next;
};

static double sum_rows(void)
{
    double sum = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            sum += matrix[row][column]; /* by rows */
    return sum;
}

static double sum_columns(void)
{
    double sum = 0;
    for (int column = 0; column < SIDE; column++)
        for (int row = 0; row < SIDE; row++)
            sum += matrix[row][column]; /* by columns */
    return sum;
}

static long sum_list(const struct node *node)
{
    long sum = 0;
    for (; node; node = node->next)
        sum += node->weight;
    return sum;
}

int main(void)
{
    static struct node *list;
    CHECK(sum_rows() == sum_columns());
    for (int i = 0; i < NODES; i++) {
        struct node *node = malloc(sizeof *node); /* a node */
        node->weight = 1;
        node->next = list;
        list = node;
    }
    CHECK(sum_list(list) == NODES);
}
