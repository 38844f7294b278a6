/* Workloads that keep the kernel busy: `kernel syscalls|threads|serve COUNT`. */
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS_AT_ONCE = 100,
    CONNECTIONS = 4,
    MESSAGE_BYTES = 64
};

static void require(int condition, const char *what)
{
    if (!condition) {
        perror(what);
        exit(1);
    }
}

static void *count_a_while(void *unused)
{
    for (volatile int i = 0; i < 1000; i++)
        continue;
    return unused;
}

static void run_threads(int count, void *(*work)(void *), void *argument)
{
    pthread_t threads[THREADS_AT_ONCE];
    for (int i = 0; i < count; i++)
        require(!pthread_create(&threads[i], NULL, work, argument), "pthread_create");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *answer(void *listener)
{
    int connection = accept(*(int *)listener, NULL, NULL);
    char message[MESSAGE_BYTES];
    while (read(connection, message, sizeof message) > 0) {
        snprintf(message, sizeof message, "%g", strtod(message, NULL) / 7);
        require(write(connection, message, sizeof message) > 0, "write");
    }
    return NULL;
}

static void ask(const struct sockaddr_in *server, long count)
{
    int connections[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++) {
        connections[i] = socket(AF_INET, SOCK_STREAM, 0);
        require(!connect(connections[i], (const struct sockaddr *)server, sizeof *server),
                "connect");
    }
    char message[MESSAGE_BYTES] = "12345";
    for (long sent = 0; sent < count; sent += CONNECTIONS) {
        for (int i = 0; i < CONNECTIONS; i++)
            require(write(connections[i], message, sizeof message) > 0, "write");
        for (int i = 0; i < CONNECTIONS; i++)
            require(read(connections[i], message, sizeof message) > 0, "read");
    }
}

/* A threaded server on loopback, and its client in another process. */
static void serve(long count)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    require(!bind(listener, (struct sockaddr *)&address, size) && !listen(listener, CONNECTIONS) &&
                !getsockname(listener, (struct sockaddr *)&address, &size),
            "listen");
    if (!fork()) {
        ask(&address, count);
        exit(0);
    }
    run_threads(CONNECTIONS, answer, &listener);
    wait(NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = strtol(argv[2], NULL, 10);
    for (long i = 0; !strcmp(argv[1], "syscalls") && i < count; i++)
        getppid();
    for (long i = 0; !strcmp(argv[1], "threads") && i < count; i += THREADS_AT_ONCE)
        run_threads(THREADS_AT_ONCE, count_a_while, NULL);
    if (!strcmp(argv[1], "serve"))
        serve(count);
    return 0;
}
