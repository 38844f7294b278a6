/* Loads, calls and unloads two libraries that land at the same address.
 *
 * Right result: plugin_a in libplugin_a.so, 1,000; plugin_b in libplugin_b.so,
 * 3,000; both named although neither is mapped at exit.  Prints "same address".
 */
#include "probe.h"
#include <dlfcn.h>

static void *run_plugin(const char *file, const char *name)
{
    void *library = dlopen(file, RTLD_NOW);
    CHECK(library);
    void *function = dlsym(library, name);
    ((void (*)(void))function)();
    dlclose(library);
    return function;
}

int main(void)
{
    void *a = run_plugin("libplugin_a.so", "plugin_a");
    void *b = run_plugin("libplugin_b.so", "plugin_b");
    CHECK(a == b);
    SAY("same address");
}
