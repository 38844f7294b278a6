/* The steps of start-up and exit. records.h explains the notation.
 *
 * The section has a clock of its own: the sum of the `costs` of its records so far, which is what
 * the image has spent. Records without costs happen at that time. */
#ifndef VGT_FORMAT_STARTUP_RECORDS_H
#define VGT_FORMAT_STARTUP_RECORDS_H

#define VGT_STARTUP_RECORD_KINDS(X)      \
    X(LIBRARY, library, STARTUP)         \
    X(STEP, step, STARTUP)               \
    X(STEP_END, step_end, STARTUP)       \
    X(STEP_COST, step_cost, STARTUP)     \
    X(LOOKUP_COST, lookup_cost, STARTUP) \
    X(FIRST_CALL, first_call, STARTUP)

/* One load of an ELF file, whether or not its code ever runs. `kind` and `file` are as in its
 * OBJECT, if it has one. `needs` holds its DT_NEEDED names, each ended by a NUL. A forked child
 * defines only those of its parent's libraries that it mentions, as `inherited`. */
#define VGT_FIELDS_LIBRARY(F) \
    F(DELTA, id)              \
    F(NUMBER, kind) F(BYTES, file) F(BYTES, soname) F(BYTES, needs) F(NUMBER, inherited)

/* X(IDENTIFIER, name) */
#define VGT_STEP_KINDS(X)                                                      \
    X(SEARCH, "search") /* for a library, which may be loaded already */       \
    X(MAPPING, "mapping")                                                      \
    X(VERSIONS, "version_check")                                               \
    X(RELOCATION, "relocation")                                                \
    X(LOOKUP, "symbol_lookup") /* has no STEP record: see LOOKUP_COST */       \
    X(IFUNC, "ifunc")          /* a resolver, which picks an implementation */ \
    X(CONSTRUCTOR, "constructor")                                              \
    X(LAZY_BIND, "lazy_bind")                                                  \
    X(DLOPEN, "dlopen")                                                        \
    X(DLCLOSE, "dlclose")                                                      \
    X(EXIT_HANDLER, "exit_handler")                                            \
    X(DESTRUCTOR, "destructor")

typedef enum {
#define X(identifier, name) VGT_STEP_##identifier,
    VGT_STEP_KINDS(X)
#undef X
    VGT_STEP_KIND_COUNT
} VgtStepKind;

/* Where a function was listed to be run. X(IDENTIFIER, name) */
#define VGT_STEP_LISTS(X)                                            \
    X(PREINIT_ARRAY, "preinit_array")                                \
    X(INIT, "init")                                                  \
    X(INIT_ARRAY, "init_array")                                      \
    X(FINI_ARRAY, "fini_array")                                      \
    X(FINI, "fini")                                                  \
    X(ATEXIT, "atexit") /* also the destructors of static objects */ \
    X(ON_EXIT, "on_exit")                                            \
    X(THREAD_EXIT, "thread_local")                                   \
    X(QUICK_EXIT, "at_quick_exit")

typedef enum {
    VGT_LIST_NONE,
#define X(identifier, name) VGT_LIST_##identifier,
    VGT_STEP_LISTS(X)
#undef X
    VGT_LIST_COUNT
} VgtStepList;

/* A step begins on `path`, inside step `parent` of the same thread unless that is 0. Steps are
 * numbered from 1 in the order of these records. `start` is how far into `function` it
 * enters, since functions without symbols or unwind tables run together. `request` is the name that
 * a search or dlopen was given, and `registration` the path that registered an exit handler. Ids
 * are 0 where unknown. */
#define VGT_FIELDS_STEP(F) \
    F(DELTA, parent)       \
    F(NUMBER, kind)        \
    F(DELTA, path)         \
    F(NUMBER, library)     \
    F(DELTA, function)     \
    F(NUMBER, start)       \
    F(NUMBER, list) F(NUMBER, position) F(BYTES, request) F(DELTA, registration)

/* `library` and `function` replace the step's own unless they are 0: a search knows only now what
 * it was for. `failed_opens` leaves out those of the steps inside it. */
#define VGT_FIELDS_STEP_END(F) \
    F(DELTA, step) F(NUMBER, library) F(NUMBER, function) F(NUMBER, failed_opens)

/* What `step` spent by itself, or what was spent outside any step if that is 0. */
#define VGT_FIELDS_STEP_COST(F) F(DELTA, step) F(COSTS, costs)
/* What `step` spent in symbol lookups, `count` of which began since its last such record. */
#define VGT_FIELDS_LOOKUP_COST(F) F(DELTA, step) F(NUMBER, count) F(COSTS, costs)

/* A function is about to run for the first time. A forked child does not repeat its parent's. */
#define VGT_FIELDS_FIRST_CALL(F) F(DELTA, function)

#endif
