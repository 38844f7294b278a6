#include "heap/requests.h"

#include "heap/calls.h"
#include "heap/nesting.h"
#include "heap/ranges.h"
#include "heap/visibility.h"
#include <valgrind.h>

/* Requests may say anything, but no sum of blocks that lie below this overflows. */
#define ADDRESS_LIMIT (UINT64_C(1) << 47)

/* Four rotations and an exchange, which Valgrind takes for one instruction. */
enum {
    REQUEST_BYTES = 19
};

typedef struct {
    Range anchor;
    Family *family;
} MemoryPool;

static Family malloclike_family;
static OSet *pools;

static bool is_range(uint64_t address, uint64_t bytes)
{
    return address && address < ADDRESS_LIMIT && bytes <= ADDRESS_LIMIT - address;
}

static MemoryPool *find_pool(Addr anchor)
{
    return ranges_find(pools, (Range){anchor, anchor + 1});
}

static void name_pool(Addr anchor, Family *family)
{
    MemoryPool *pool = ranges_add(&pools, (Range){anchor, anchor + 1}, sizeof *pool);
    pool->family = family;
}

static void destroy_pool(MemoryPool *pool)
{
    nesting_trim(pool->family, 0, 0);
    host_free(pool->family, sizeof(Family));
    ranges_remove(&pools, pool);
}

static void move_pool(MemoryPool *pool, Addr anchor)
{
    if (!~anchor || find_pool(anchor))
        return;
    name_pool(anchor, pool->family);
    ranges_remove(&pools, pool);
}

/* A resize if `old` is not NULL. */
static void announce(Family *family, Block *old, Addr address, uint64_t bytes)
{
    Path *path = spending.current;
    Account *account = ledger_account(path, VGT_MEMORY_ANNOUNCED);
    if (old)
        block_resize(old, account, address, bytes);
    nesting_add(family, old ?: block_create(account, address, bytes), path);

    /* The instruction pointer has just passed the request. */
    Addr place = VG_(get_IP)(VG_(get_running_tid)()) - 1;
    calls_count_allocation(path, host_function_at(place), place + 1 - REQUEST_BYTES, bytes);
    visibility_allocator_found();
}

/* An entry point that also announces its block has it counted when it returns. */
static void allocate(Family *family, Addr address, uint64_t bytes)
{
    if (is_range(address, bytes) && !calls_open()->allocator.entry)
        announce(family, NULL, address, bytes);
}

static void resize(Family *family, Addr old_address, Addr address, uint64_t bytes)
{
    Block *old = is_range(address, bytes) ? nesting_take(family, old_address) : NULL;
    if (old)
        announce(family, old, address, bytes);
}

static void release(Family *family, Addr address)
{
    Block *block = nesting_take(family, address);
    if (block)
        block_destroy(block);
}

static void change_pool(MemoryPool *pool, const UWord *arguments)
{
    switch (arguments[0]) {
    case VG_USERREQ__DESTROY_MEMPOOL:
        destroy_pool(pool);
        break;
    case VG_USERREQ__MOVE_MEMPOOL:
        move_pool(pool, arguments[2]);
        break;
    case VG_USERREQ__MEMPOOL_ALLOC:
        allocate(pool->family, arguments[2], arguments[3]);
        break;
    case VG_USERREQ__MEMPOOL_FREE:
        release(pool->family, arguments[2]);
        break;
    case VG_USERREQ__MEMPOOL_CHANGE:
        resize(pool->family, arguments[2], arguments[3], arguments[4]);
        break;
    default:
        nesting_trim(pool->family, arguments[2], VG_MIN(arguments[3], ADDRESS_LIMIT));
    }
}

static bool carry_out(const UWord *arguments)
{
    MemoryPool *pool = find_pool(arguments[1]);
    switch (arguments[0]) {
    case VG_USERREQ__MALLOCLIKE_BLOCK:
        allocate(&malloclike_family, arguments[1], arguments[2]);
        return true;
    case VG_USERREQ__RESIZEINPLACE_BLOCK:
        resize(&malloclike_family, arguments[1], arguments[1], arguments[3]);
        return true;
    case VG_USERREQ__FREELIKE_BLOCK:
        release(&malloclike_family, arguments[1]);
        return true;
    case VG_USERREQ__CREATE_MEMPOOL:
        if (!pool && ~arguments[1])
            name_pool(arguments[1], host_alloc(sizeof(Family)));
        return true;
    case VG_USERREQ__DESTROY_MEMPOOL:
    case VG_USERREQ__MOVE_MEMPOOL:
    case VG_USERREQ__MEMPOOL_ALLOC:
    case VG_USERREQ__MEMPOOL_FREE:
    case VG_USERREQ__MEMPOOL_CHANGE:
    case VG_USERREQ__MEMPOOL_TRIM:
        if (pool)
            change_pool(pool, arguments);
        return true;
    default:
        /* MEMPOOL_EXISTS among them: the program hears what it would without a tool. */
        return false;
    }
}

bool requests_handle(const UWord *arguments, UWord *result)
{
    ledger_begin(VGT_LEDGER_HEAP, threads_phase());
    if (!carry_out(arguments))
        return false;
    ledger_end(VGT_LEDGER_HEAP);
    *result = 0;
    return true;
}
