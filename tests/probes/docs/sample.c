/* Stands in for every program that the manual mentions, so it has something for each view. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vgtimeline.h>

enum {
    ROUNDS = 50,
    STEPS = 4096
};

long table[2];

void *work(void *result)
{
    VGT_REGION("request");
    free(malloc(STEPS));
    for (int round = 0; round < ROUNDS; round++) {
        if (write(open("", O_RDONLY), "", 0) >= 0)
            abort();
        for (int i = 0; i < STEPS; i++)
            table[0]++;
    }
    return result;
}

int main(void)
{
    pthread_t thread;

    if (!fork())
        return 0;
    wait(NULL);
    pthread_create(&thread, NULL, work, NULL);
    for (int i = 0; i < STEPS; i++)
        table[1]++;
    return pthread_join(thread, NULL);
}
