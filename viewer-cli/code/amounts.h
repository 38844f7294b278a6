/* What a signature counts, and a library known only by the signatures of its entry points. */
#ifndef VGT_CODE_AMOUNTS_H
#define VGT_CODE_AMOUNTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    DIMENSION_ALLOCS,
    DIMENSION_LOCKS,
    DIMENSION_SYSCALLS,
    DIMENSION_UNKNOWN, /* calls that cannot be followed; the only one without a class */
    DIMENSION_COUNT,
    CLASSED_DIMENSIONS = DIMENSION_UNKNOWN
} Dimension;

static inline const char *dimension_name(Dimension dimension)
{
    return (const char *[]){"allocs", "locks", "syscalls", "unknown"}[dimension];
}

enum {
    MAX_SITES = 1000 /* no threshold is higher */
};

/* Of one dimension, over all that a function calls. */
typedef struct {
    uint64_t count;
    guint sites; /* distinct ones, counted up to a cap */
    /* The function only hands on what it is asked for: the block that it returns, or its own lock
     * or syscall. Each call to it is then one site, as a call to malloc is. */
    bool is_direct;
} Amount;

typedef struct {
    Amount of[DIMENSION_COUNT];
    bool fails; /* it always ends in a throw or an abort */
} DescribedFunction;

typedef struct {
    char *name;          /* as programs need it: libz.so.1 */
    char *build_id;      /* in hexadecimal; may be NULL */
    GHashTable *entries; /* symbol to DescribedFunction */
} DescribedLibrary;

/* Also finds libz.so.1 for the name of its file, libz.so.1.2.13. NULL if there is none. */
static inline const DescribedLibrary *find_described_library(const GPtrArray *libraries,
                                                             const char *name)
{
    for (guint i = 0; libraries && i < libraries->len; i++) {
        const DescribedLibrary *library = libraries->pdata[i];
        size_t length = strlen(library->name);
        if (strncmp(name, library->name, length) == 0 && (!name[length] || name[length] == '.'))
            return library;
    }
    return NULL;
}

#endif
