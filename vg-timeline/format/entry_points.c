#include "format/entry_points.h"

// clang-format off
/* The C library's names, which other allocators also offer behind a prefix. */
static const VgtEntryPoint c_family[] = {
    {"malloc", VGT_ALLOCATES, 0, 1, 0},
    {"calloc", VGT_ALLOCATES, 0, 2, 1},
    {"valloc", VGT_ALLOCATES, 0, 1, 0},
    {"pvalloc", VGT_ALLOCATES, 0, 1, 0},
    {"memalign", VGT_ALLOCATES, 0, 2, 0},
    {"aligned_alloc", VGT_ALLOCATES, 0, 2, 0},
    {"posix_memalign", VGT_ALLOCATES_INTO, 1, 3, 0},
    {"realloc", VGT_RESIZES, 1, 2, 0},
    {"reallocarray", VGT_RESIZES, 1, 3, 2},
    {"reallocf", VGT_RESIZES_OR_FREES, 1, 2, 0},
    {"free", VGT_FREES, 1, 0, 0},
    {"cfree", VGT_FREES, 1, 0, 0},
    {"free_sized", VGT_FREES, 1, 0, 0},
    {"free_aligned_sized", VGT_FREES, 1, 0, 0},
    /* jemalloc's */
    {"mallocx", VGT_ALLOCATES, 0, 1, 0},
    {"rallocx", VGT_RESIZES, 1, 2, 0},
    {"xallocx", VGT_RESIZES_IN_PLACE, 1, 2, 0},
    {"dallocx", VGT_FREES, 1, 0, 0},
    {"sdallocx", VGT_FREES, 1, 0, 0},
    {0}};

/* Not the placement forms, which allocate nothing. */
static const VgtEntryPoint operator_new[] = {
    {"m", VGT_ALLOCATES, 0, 1, 0},
    {"mRKSt9nothrow_t*", VGT_ALLOCATES, 0, 1, 0},
    {"mSt11align_val_t*", VGT_ALLOCATES, 0, 1, 0},
    {"m12__hot_cold_t", VGT_ALLOCATES, 0, 1, 0},
    {0}};

static const VgtEntryPoint operator_delete[] = {
    {"Pv", VGT_FREES, 1, 0, 0},
    {"Pvm", VGT_FREES, 1, 0, 0},
    {"PvRKSt9nothrow_t", VGT_FREES, 1, 0, 0},
    {"PvSt11align_val_t*", VGT_FREES, 1, 0, 0},
    {"PvmSt11align_val_t", VGT_FREES, 1, 0, 0},
    {0}};

static const VgtEntryPoint rust[] = {
    {"alloc", VGT_ALLOCATES, 0, 1, 0},
    {"alloc_zeroed", VGT_ALLOCATES, 0, 1, 0},
    {"realloc", VGT_RESIZES, 1, 4, 0},
    {"dealloc", VGT_FREES, 1, 0, 0},
    {0}};

static const VgtEntryPoint tcmalloc[] = {
    {"malloc_skip_new_handler", VGT_ALLOCATES, 0, 1, 0},
    {"new", VGT_ALLOCATES, 0, 1, 0},
    {"new_*", VGT_ALLOCATES, 0, 1, 0},
    {"newarray*", VGT_ALLOCATES, 0, 1, 0},
    {"delete", VGT_FREES, 1, 0, 0},
    {"delete_*", VGT_FREES, 1, 0, 0},
    {"deletearray*", VGT_FREES, 1, 0, 0},
    {0}};

/* Each also comes with a heap as its first argument. */
#define MIMALLOC(name, action, subject, bytes, count) \
    {name, action, subject, bytes, count}, \
    {"heap_" name, action, (subject) + !!(subject), (bytes) + !!(bytes), (count) + !!(count)}

static const VgtEntryPoint mimalloc[] = {
    MIMALLOC("malloc", VGT_ALLOCATES, 0, 1, 0),
    MIMALLOC("malloc_small", VGT_ALLOCATES, 0, 1, 0),
    MIMALLOC("malloc_aligned*", VGT_ALLOCATES, 0, 1, 0),
    MIMALLOC("mallocn", VGT_ALLOCATES, 0, 2, 1),
    MIMALLOC("zalloc*", VGT_ALLOCATES, 0, 1, 0),
    MIMALLOC("calloc*", VGT_ALLOCATES, 0, 2, 1),
    MIMALLOC("realloc", VGT_RESIZES, 1, 2, 0),
    MIMALLOC("realloc_aligned*", VGT_RESIZES, 1, 2, 0),
    MIMALLOC("reallocn", VGT_RESIZES, 1, 3, 2),
    MIMALLOC("reallocf", VGT_RESIZES_OR_FREES, 1, 2, 0),
    MIMALLOC("rezalloc*", VGT_RESIZES, 1, 2, 0),
    MIMALLOC("recalloc*", VGT_RESIZES, 1, 3, 2),
    MIMALLOC("strdup", VGT_COPIES_STRING, 0, 0, 0),
    MIMALLOC("strndup", VGT_COPIES_STRING, 0, 0, 0),
    {"heap_alloc_new", VGT_ALLOCATES, 0, 2, 0},
    {"heap_alloc_new_n", VGT_ALLOCATES, 0, 3, 2},
    {"new", VGT_ALLOCATES, 0, 1, 0},
    {"new_n", VGT_ALLOCATES, 0, 2, 1},
    {"new_nothrow", VGT_ALLOCATES, 0, 1, 0},
    {"new_aligned*", VGT_ALLOCATES, 0, 1, 0},
    {"new_realloc", VGT_RESIZES, 1, 2, 0},
    {"new_reallocn", VGT_RESIZES, 1, 3, 2},
    {"expand", VGT_RESIZES, 1, 2, 0},
    {"free_size*", VGT_FREES, 1, 0, 0},
    {"free_aligned", VGT_FREES, 1, 0, 0},
    {0}};

static const VgtEntryPoint pthread[] = {
    {"mutex_lock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"mutex_trylock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"mutex_timedlock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"mutex_clocklock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"rwlock_rdlock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"rwlock_wrlock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"rwlock_try*", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"rwlock_timed*", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"rwlock_clock*", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"spin_lock", VGT_LOCKS_BY_SPINNING, 1, 0, 0},
    {"spin_trylock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"cond_wait", VGT_LOCKS_AFTER_WAITING, 2, 0, 0},
    {"cond_timedwait", VGT_LOCKS_AFTER_WAITING, 2, 0, 0},
    {"cond_clockwait", VGT_LOCKS_AFTER_WAITING, 2, 0, 0},
    {0}};

/* Semaphores, C11, OpenMP and GLib. */
static const VgtEntryPoint other_locks[] = {
    {"sem_wait", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"sem_trywait", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"sem_timedwait", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"sem_clockwait", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"mtx_lock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"mtx_trylock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"mtx_timedlock", VGT_LOCKS_OR_FAILS, 0, 0, 0},
    {"omp_set_lock", VGT_LOCKS_ALWAYS, 0, 0, 0},
    {"omp_set_nest_lock", VGT_LOCKS_ALWAYS, 0, 0, 0},
    {"GOMP_critical_start", VGT_LOCKS_ALWAYS, 0, 0, 0},
    {"GOMP_critical_name_start", VGT_LOCKS_ALWAYS, 0, 0, 0},
    {"g_mutex_lock", VGT_LOCKS_ALWAYS, 0, 0, 0},
    {0}};

static const struct {
    const char *prefix;
    const VgtEntryPoint *rows;
} families[] = {
    {"", c_family}, {"__libc_", c_family},
    {"je_", c_family}, {"_rjem_", c_family},
    {"tc_", c_family}, {"tc_", tcmalloc},
    {"mi_", c_family}, {"mi_", mimalloc},
    {"_Znw", operator_new}, {"_Zna", operator_new},
    {"_Zdl", operator_delete}, {"_Zda", operator_delete},
    {"__rust_", rust}, {"__rdl_", rust}, {"__rg_", rust},
    {"pthread_", pthread}, {"__pthread_", pthread},
    {"", other_locks}};
// clang-format on

/* Moves past `prefix`, if the text starts with it. */
static bool skip(VgtBytes *text, const char *prefix)
{
    size_t length = 0;
    for (; prefix[length]; length++)
        if (length == text->size || text->data[length] != (uint8_t)prefix[length])
            return false;
    *text = (VgtBytes){text->data + length, text->size - length};
    return true;
}

/* A suffix such as .cold or .constprop.0 marks a piece or a copy with other arguments. The one
 * that link-time optimisation adds changes nothing. */
static bool matches(VgtBytes name, const char *pattern)
{
    for (; *pattern && *pattern != '*'; pattern++, name.data++, name.size--)
        if (!name.size || *name.data != (uint8_t)*pattern)
            return false;
    for (; *pattern && name.size && *name.data != '.'; name.size--)
        name.data++;
    return !name.size || skip(&name, ".llvm.");
}

/* Since Rust 1.87, __rust_alloc is _RNvCs<hash>_7___rustc12___rust_alloc. */
static VgtBytes without_rust_crate(VgtBytes symbol)
{
    VgtBytes rest = symbol;
    if (!skip(&rest, "_RNvCs"))
        return symbol;
    while (rest.size && *rest.data != '_')
        rest.data++, rest.size--;
    if (!skip(&rest, "_7___rustc"))
        return symbol;
    while (rest.size && *rest.data >= '0' && *rest.data <= '9')
        rest.data++, rest.size--;
    return skip(&rest, "_") ? rest : symbol;
}

bool vgt_bytes_hold(VgtBytes bytes, const char *text)
{
    for (; bytes.size; bytes.data++, bytes.size--)
        if (*bytes.data == (uint8_t)*text && skip(&bytes, text))
            return true;
    return false;
}

/* Both of Rust's manglings spell each part of a path as its length and its name. */
VgtRustLock vgt_rust_slow_path(VgtBytes symbol)
{
    if (!vgt_bytes_hold(symbol, "3std3sys"))
        return 0;
    return vgt_bytes_hold(symbol, "5Mutex14lock_contended")     ? VGT_RUST_MUTEX
           : vgt_bytes_hold(symbol, "6RwLock14read_contended")  ? VGT_RUST_READ_LOCK
           : vgt_bytes_hold(symbol, "6RwLock15write_contended") ? VGT_RUST_WRITE_LOCK
                                                                : 0;
}

const VgtEntryPoint *vgt_entry_point(VgtBytes symbol)
{
    static const VgtEntryPoint rust_slow_path = {"", VGT_LOCKS_ALWAYS, 0, 0, 0};
    if (vgt_rust_slow_path(symbol))
        return &rust_slow_path;
    symbol = without_rust_crate(symbol);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        VgtBytes name = symbol;
        if (!skip(&name, families[i].prefix))
            continue;
        for (const VgtEntryPoint *row = families[i].rows; row->symbol; row++)
            if (matches(name, row->symbol))
                return row;
    }
    return NULL;
}
