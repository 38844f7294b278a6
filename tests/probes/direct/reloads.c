/* reloads COUNT: loads, calls and unloads a library of 10,000 blocks, which the direct translator
 * has to make room for again and again. Another thread and a coroutine are in mid-call meanwhile.
 *
 * Right result: many_blocks costs 10,001 instructions for each of the COUNT calls. */
#include "../probe.h"

#ifdef LIBRARY
ASSEMBLY(many_blocks, ".rept 10000; jmp 1f; 1:; .endr; ret");
#else
#include <dlfcn.h>
#include <pthread.h>
#include <ucontext.h>

static ucontext_t in_main, in_coroutine;
static pthread_barrier_t barrier;

static void pause_coroutine(void)
{
    swapcontext(&in_coroutine, &in_main);
    SAY("coroutine");
}

static void *pause_thread(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    SAY("thread");
    return unused;
}

int main(int count, char **arguments)
{
    static char stack[1 << 16];
    getcontext(&in_coroutine);
    in_coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    in_coroutine.uc_link = &in_main;
    makecontext(&in_coroutine, pause_coroutine, 0);
    swapcontext(&in_main, &in_coroutine);
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    CHECK(count == 2 && !pthread_create(&thread, NULL, pause_thread, NULL));
    pthread_barrier_wait(&barrier);

    for (int left = atoi(arguments[1]); left; left--) {
        void *library = dlopen("libreloaded.so", RTLD_NOW);
        CHECK(library);
        ((void (*)(void))dlsym(library, "many_blocks"))();
        dlclose(library);
    }

    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    swapcontext(&in_main, &in_coroutine);
    return 0;
}
#endif
