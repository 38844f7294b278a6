/* Two threads take the turns of a loop as they come. The printed order depends on the interleaving.
 */
#include <stdio.h>

int main(void)
{
    unsigned long order = 0;
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (int turn = 0; turn < 400; turn++) {
        for (volatile int left = 1000 + turn % 7 * 500; left > 0; left--)
            continue;
#pragma omp critical
        order = order * 31 + turn;
    }
    printf("order %lx\n", order);
    return 0;
}
