/* Four OpenMP threads each add 1,000 numbers into their element of a local array.
 *
 * Right result: false sharing on `sums`, on the stack of main.
 */
#include "../probe.h"

int omp_get_thread_num(void);

int main(void)
{
    long sums[4] = {0};
#pragma omp parallel for num_threads(4) schedule(static)
    for (int i = 0; i < 4000; i++)
        sums[omp_get_thread_num()] += 1;
    CHECK(sums[0] == 1000 && sums[3] == 1000);
}
