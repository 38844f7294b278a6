/* Library for lifecycle.cpp.  Linked in as it is; dlopened when built with
 * -DPLUGIN.  Right result: 1,000 instructions under each of the two steps. */
#include "probe.h"

#ifdef PLUGIN
LEAF(plugin_work, 1000);
__attribute__((constructor)) static void plugin_ctor(void)
{
    plugin_work();
    SAY("plugin_ctor");
}
__attribute__((destructor)) static void plugin_dtor(void)
{
    plugin_work();
    SAY("plugin_dtor");
}
#else
LEAF(lib_work, 1000);
__attribute__((constructor)) static void lib_ctor(void)
{
    lib_work();
    SAY("lib_ctor");
}
__attribute__((destructor)) static void lib_dtor(void)
{
    lib_work();
    SAY("lib_dtor");
}
void lib_touch(void)
{
}
#endif
