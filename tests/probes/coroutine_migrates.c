/* A coroutine that the main thread starts, a second thread resumes and the main thread finishes.
 *
 * Right result: body > step > on_first 1,000 and body > step > on_return 4,000 in the main thread,
 * body > step > on_second 10,000,000 in the other; borrower > after_borrowing 2,000 and
 * main > after_finishing 8,000, neither under body.
 */
#include "probe.h"
#include <pthread.h>
#include <ucontext.h>

LEAF(on_first, 1000);
LEAF(on_second, 10000000);
LEAF(on_return, 4000);
LEAF(after_borrowing, 2000);
LEAF(after_finishing, 8000);

static ucontext_t resumer, coroutine;
static char stack[65536];

static void step(void)
{
    on_first();
    swapcontext(&coroutine, &resumer);
    on_second();
    swapcontext(&coroutine, &resumer);
    on_return();
}

static void body(void)
{
    step();
}

static void *borrower(void *unused)
{
    swapcontext(&resumer, &coroutine);
    after_borrowing();
    return NULL;
}

int main(void)
{
    pthread_t thread;

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &resumer;
    makecontext(&coroutine, body, 0);
    swapcontext(&resumer, &coroutine);
    CHECK(!pthread_create(&thread, NULL, borrower, NULL));
    pthread_join(thread, NULL);
    swapcontext(&resumer, &coroutine);
    after_finishing();
}
