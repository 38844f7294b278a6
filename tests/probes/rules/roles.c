/* Comparators and signal handlers, a good and a bad one of each. Nothing in their names tells
 * their roles. It prints how often `by_copy` ran: that makes two allocations a call. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORDS = 300, /* enough for qsort to allocate a buffer of its own */
    SIGNALS = 3
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile sig_atomic_t seen;
static int copying_calls;

static int in_place(const void *left, const void *right)
{
    return strcmp(left, right);
}

static int by_copy(const void *left, const void *right)
{
    char *one = strdup(left), *other = strdup(right);
    int order = strcmp(one, other);
    free(one);
    free(other);
    copying_calls++;
    return order;
}

static void quiet(int number)
{
    seen = number;
}

static void locking(int number)
{
    pthread_mutex_lock(&mutex);
    seen = number;
    pthread_mutex_unlock(&mutex);
}

int main(void)
{
    static char words[WORDS][8];
    for (int i = 0; i < WORDS; i++)
        snprintf(words[i], sizeof *words, "%d", i * 7919 % 1000);
    qsort(words, WORDS, sizeof *words, by_copy);
    qsort(words, WORDS, sizeof *words, in_place);
    signal(SIGUSR1, quiet);
    struct sigaction action = {.sa_handler = locking};
    sigaction(SIGUSR2, &action, NULL);
    for (int i = 0; i < SIGNALS; i++) {
        raise(SIGUSR1);
        raise(SIGUSR2);
    }
    printf("%d\n", copying_calls);
    return 0;
}
