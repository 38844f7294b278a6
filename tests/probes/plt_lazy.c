/* Calls a library function through a lazily bound PLT slot, then 9 more times.
 *
 * Right result: main > first_call > plugin_a, 1,000, and main > later_calls >
 * plugin_a, 9,000.  The dynamic linker's look-up is under first_call only, and
 * _dl_runtime_resolve* is not an ancestor of plugin_a.
 */
void plugin_a(void);

static void first_call(void)
{
    plugin_a();
}
static void later_calls(void)
{
    for (int i = 0; i < 9; i++)
        plugin_a();
}

int main(void)
{
    first_call();
    later_calls();
}
