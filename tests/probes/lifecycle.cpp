/* Every way to run code before and after main.  Each step prints its name and
 * calls work() (1,000 instructions) once.
 * Usage: lifecycle [return|exit|_exit|abort]
 *
 * Right result (glibc), in this order:
 *   before main  ifunc_resolver preinit lib_ctor ctor_101 ctor_200 ctor_plain
 *                static_ctor
 *   in main      main plugin_ctor      (a constructor, but not start-up cost)
 *   at exit      tls_dtor on_exit_handler atexit_handler static_dtor dtor_plain
 *                dtor_101 lib_dtor plugin_dtor
 * With `exit`, the handlers run under main > deep_1 > deep_2 > exit, yet are
 * exit cost; the status is 3.  With `_exit` (status 4) and `abort` (SIGABRT)
 * none runs.  lifecycle_static has no lib_* or plugin_* steps.  The _stripped
 * builds behave the same and have no symbol for main.  ifunc_resolver shares its
 * address with the symbol `dispatched`, so either name is right for it.
 */
#include "probe.h"
#include <dlfcn.h>

LEAF(work, 1000);

/* A raw write, because the resolver runs before libc is usable. */
#define STEP(name)                                              \
    do {                                                        \
        long result = 1;                                        \
        work();                                                 \
        asm volatile("syscall"                                  \
                     : "+a"(result)                             \
                     : "D"(1), "S"(name "\n"), "d"(sizeof name) \
                     : "rcx", "r11", "memory");                 \
    } while (0)

extern "C" {
void lib_touch();

static void chosen()
{
}
void (*ifunc_resolver())()
{
    STEP("ifunc_resolver");
    return chosen;
}
void dispatched() __attribute__((ifunc("ifunc_resolver")));

static void preinit()
{
    STEP("preinit");
}
__attribute__((section(".preinit_array"), used)) static void (*preinit_slot)() = preinit;

__attribute__((constructor(200))) static void ctor_200()
{
    STEP("ctor_200");
}
__attribute__((constructor(101))) static void ctor_101()
{
    STEP("ctor_101");
}
__attribute__((constructor)) static void ctor_plain()
{
    STEP("ctor_plain");
}
__attribute__((destructor(101))) static void dtor_101()
{
    STEP("dtor_101");
}
__attribute__((destructor)) static void dtor_plain()
{
    STEP("dtor_plain");
}
static void atexit_handler()
{
    STEP("atexit_handler");
}
static void on_exit_handler(int, void *)
{
    STEP("on_exit_handler");
}

static void deep_2(const char *how)
{
    if (!strcmp(how, "exit"))
        exit(3);
    if (!strcmp(how, "_exit"))
        _exit(4);
    if (!strcmp(how, "abort"))
        abort();
}
static void deep_1(const char *how)
{
    deep_2(how);
}
}

static struct Static {
    Static()
    {
        STEP("static_ctor");
    }
    ~Static()
    {
        STEP("static_dtor");
    }
} static_object;

static thread_local struct PerThread {
    int used;
    ~PerThread()
    {
        STEP("tls_dtor");
    }
} per_thread;

int main(int argc, char **argv)
{
    STEP("main");
    dispatched();
    per_thread.used = 1;
    atexit(atexit_handler);
    on_exit(on_exit_handler, nullptr);
#ifndef STATIC
    lib_touch();
    CHECK(dlopen("liblifecycle_plugin.so", RTLD_NOW));
#endif
    deep_1(argc > 1 ? argv[1] : "return");
}
