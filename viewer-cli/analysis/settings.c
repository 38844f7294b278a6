#include "analysis/settings.h"

#include <inttypes.h>

#include "model/printable.h"

#define SETTING(name) (image->stream->image.image.name)

char *spell_valgrind(const Image *image)
{
    return printable(SETTING(valgrind_version).data, SETTING(valgrind_version).size);
}

static char *spell_cache(uint64_t bytes, uint64_t ways, uint64_t line_bytes)
{
    return g_strdup_printf("%" PRIu64 ",%" PRIu64 ",%" PRIu64, bytes, ways, line_bytes);
}

char *spell_i1(const Image *image)
{
    return spell_cache(SETTING(i1_bytes), SETTING(i1_ways), SETTING(i1_line_bytes));
}

char *spell_d1(const Image *image)
{
    return spell_cache(SETTING(d1_bytes), SETTING(d1_ways), SETTING(d1_line_bytes));
}

char *spell_ll(const Image *image)
{
    return spell_cache(SETTING(ll_bytes), SETTING(ll_ways), SETTING(ll_line_bytes));
}

char *spell_max_paths(const Image *image)
{
    return g_strdup_printf("%" PRIu64, SETTING(max_paths));
}

char *spell_seed(const Image *image)
{
    return SETTING(seeded) ? g_strdup_printf("%" PRIu64, SETTING(seed)) : g_strdup("none");
}

char *spell_environment_mode(const Image *image)
{
    return g_strdup(SETTING(clean_environment) ? "clean" : "keep");
}
