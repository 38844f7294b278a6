/* The libraries of nesting.c, one for each macro. */
#include "probe.h"

#if defined INNER
/* Opened with dlopen. Each of its three steps costs exactly what it says. */
LEAF(inner_start, 2000);
LEAF(inner_handler, 3000);
LEAF(inner_stop, 4000);

static void register_handler(void)
{
    atexit(inner_handler);
}
__attribute__((section(".init_array"), used)) static void (*start)(void) = inner_start;
__attribute__((section(".init_array"), used)) static void (*then)(void) = register_handler;
__attribute__((section(".fini_array"), used)) static void (*stop)(void) = inner_stop;

#elif defined HELPER
/* Called only by the constructor of libidle. The linker makes helper_init its DT_INIT. */
LEAF(helper_init, 500);
LEAF(helper_work, 6000);

#elif defined IDLE
void helper_work(void);
__attribute__((constructor)) static void idle_start(void)
{
    helper_work();
}

#else
/* No code at all. */
const int table[] = {1, 2, 3};
#endif

#if defined HELPER || defined IDLE
/* Both export it, so both list the one in libidle. */
__attribute__((constructor)) void common_start(void)
{
}
#endif
