/* Functions of the C, C++ and Rust runtimes whose part is known from their symbols. */
#ifndef VGT_CODE_KNOWN_H
#define VGT_CODE_KNOWN_H

typedef enum {
    KNOWN_NOT,
    /* The code of these is not read. */
    KNOWN_ALLOCATES,
    KNOWN_FREES,
    KNOWN_LOCKS,
    KNOWN_MAKES_SYSCALL,
    KNOWN_COSTS_NOTHING,    /* of what signatures count: it stays in the vDSO, for example */
    KNOWN_RETURNS_ARGUMENT, /* likewise, and its result is its first argument */
    /* All that these do is one-time work. */
    KNOWN_RUNS_ONCE,
    KNOWN_RUNS_ARGUMENT_ONCE,
    KNOWN_GUARDS_STATIC,

    KNOWN_FILLS_CACHE, /* one-time work for each object that it is given */
    KNOWN_FAILS,
    KNOWN_LEAVES,
    KNOWN_SORTS,    /* with the comparator that is its fourth argument */
    KNOWN_SEARCHES, /* its fifth */
    KNOWN_SEARCHES_TREE,
    KNOWN_SETS_HANDLER,
    KNOWN_SETS_ACTION
} Known;

/* `symbol` is mangled, and may be NULL. */
Known known_function(const char *symbol);

static inline int is_allocator(Known known)
{
    return known == KNOWN_ALLOCATES || known == KNOWN_FREES;
}

static inline int is_one_time(Known known)
{
    return known >= KNOWN_RUNS_ONCE && known <= KNOWN_GUARDS_STATIC;
}

static inline int takes_comparator(Known known)
{
    return known >= KNOWN_SORTS && known <= KNOWN_SEARCHES_TREE;
}

#endif
