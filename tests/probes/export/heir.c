/* The parent allocates 100,000 bytes. Its child inherits them and adds 1,000, so the child has the
 * higher peak, while the parent has the heap that matters. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile blocks[2];

int main(void)
{
    blocks[0] = malloc(100000);
    if (fork() == 0)
        blocks[1] = malloc(1000);
    else
        wait(NULL);
    return 0;
}
