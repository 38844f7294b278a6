/* Another allocator's own interface, which the argument names and must be preloaded. `use` makes 3
 * allocations, of 100, 2,000 and 30,000 bytes, and leaves the last. */
#include <dlfcn.h>
#include <string.h>

#include "../probe.h"

#define CALL(name, ...) ((void *(*)())dlsym(RTLD_DEFAULT, name))(__VA_ARGS__)

static void use(const char *allocator)
{
    if (!strcmp(allocator, "jemalloc")) {
        CALL("sdallocx", CALL("rallocx", CALL("mallocx", 100L, 0), 2000L, 0), 2000L, 0);
        CALL("mallocx", 30000L, 0);
    } else if (!strcmp(allocator, "tcmalloc")) {
        CALL("tc_free_sized", CALL("tc_realloc", CALL("tc_calloc", 10L, 10L), 2000L), 2000L);
        CALL("tc_newarray", 30000L);
    } else {
        void *heap = CALL("mi_heap_get_default");
        CALL("mi_free", CALL("mi_heap_reallocn", heap, CALL("mi_zalloc", 100L), 20L, 100L));
        CALL("mi_heap_malloc_aligned", heap, 30000L, 256L);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    use(argv[1]);
}
