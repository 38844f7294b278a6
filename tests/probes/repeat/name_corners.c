/* Prints values that glibc may derive from the clock, and that others must not guess. Without
 * --seed, each mode prints something else in every run:
 *   mkstemp     the names of temporary files
 *   query_ids   the ids of DNS queries, which are made but not sent */
#define _GNU_SOURCE
#include <resolv.h>

#include "corners.h"

/* So many that two runs do not agree by chance. */
enum {
    VALUES = 8
};

static void temporary_names(void)
{
    for (int i = 0; i < VALUES; i++) {
        char name[] = "XXXXXX";
        CHECK(mkstemp(name) >= 0 && unlink(name) == 0);
        puts(name);
    }
}

static void query_ids(void)
{
    for (int i = 0; i < VALUES; i++) {
        unsigned char query[NS_PACKETSZ];
        CHECK(res_mkquery(ns_o_query, "a.invalid", ns_c_in, ns_t_a, NULL, 0, NULL, query,
                          sizeof query) > 0);
        printf("%02x%02x\n", query[0], query[1]);
    }
}

static const Mode modes[] = {
    {"mkstemp", temporary_names},
    {"query_ids", query_ids},
};

int main(int argc, char **argv)
{
    return run_mode(modes, COUNT(modes), argv[1]);
}
