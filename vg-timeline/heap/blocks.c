#include "heap/blocks.h"

enum {
    FIRST_BUCKET_COUNT = 1 << 10,
    ALIGNMENT_BITS = 4,
    NEIGHBOURHOOD_BITS = 12
};

static Block *first_buckets[FIRST_BUCKET_COUNT];
static Block **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKET_COUNT, block_count;

static void place(Block *block, Account *account, uint64_t address, uint64_t bytes)
{
    block->address = address;
    block->bytes = bytes;
    block->account = account->id;
    account->allocs++;
    account->bytes += bytes;
    if (bytes > account->largest_bytes)
        account->largest_bytes = bytes;
    ledger_change(account, (int64_t)bytes, 1);
}

Block *block_create(Account *account, uint64_t address, uint64_t bytes)
{
    Block *block = host_alloc(sizeof *block);
    block->birth = instructions_now();
    place(block, account, address, bytes);
    return block;
}

void block_resize(Block *block, Account *account, uint64_t address, uint64_t bytes)
{
    ledger_change(ledger_account_by_id(block->account), -(int64_t)block->bytes, -1);
    account->resizes++;
    if (address != block->address) {
        account->moves++;
        account->moved_bytes += bytes < block->bytes ? bytes : block->bytes;
    }
    block->resizes += block->resizes < UINT32_MAX;
    if (block->resizes > account->longest_chain)
        account->longest_chain = block->resizes;
    /* A parent's times mean nothing here. */
    if (!ledger_account_by_id(block->account)->path)
        block->birth = instructions_now() - VGT_SHORT_LIFE - 1;
    place(block, account, address, bytes);
}

void block_destroy(Block *block)
{
    Account *account = ledger_account_by_id(block->account);
    uint64_t lifetime = instructions_now() - block->birth;
    if (lifetime <= VGT_SHORT_LIFE && account->path) {
        account->short_lived++;
        account->short_lived_bytes += block->bytes;
        account->short_lived_lifetimes += lifetime;
    }
    ledger_change(account, -(int64_t)block->bytes, -1);
    host_free(block, sizeof *block);
}

/* Blocks that lie together are used together, so they get neighbouring buckets. */
static Block **bucket_of(uint64_t address)
{
    return &buckets[((address >> ALIGNMENT_BITS) + hash_key(address >> NEIGHBOURHOOD_BITS)) &
                    (bucket_count - 1)];
}

static void link_to_bucket(Block *block)
{
    Block **bucket = bucket_of(block->address);
    block->next = *bucket;
    *bucket = block;
}

static void visit_buckets(Block **first, size_t count, void (*visit)(Block *block))
{
    for (size_t i = 0; i < count; i++)
        for (Block *block = first[i], *next; block; block = next) {
            next = block->next;
            visit(block);
        }
}

static OUT_OF_LINE void grow(void)
{
    Block **old = buckets;
    size_t old_count = bucket_count;
    bucket_count *= 2;
    buckets = host_alloc(bucket_count * sizeof(Block *));
    visit_buckets(old, old_count, link_to_bucket);
    if (old != first_buckets)
        host_free(old, old_count * sizeof(Block *));
}

void blocks_add(Block *block)
{
    if (UNLIKELY(++block_count > bucket_count / 2))
        grow();
    link_to_bucket(block);
}

static Block **link_to(uint64_t address)
{
    Block **link = bucket_of(address);
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    return link;
}

Block *blocks_take(uint64_t address)
{
    Block **link = link_to(address), *block = *link;
    if (block) {
        *link = block->next;
        block_count--;
    }
    return block;
}

void blocks_visit(void (*visit)(Block *block))
{
    visit_buckets(buckets, bucket_count, visit);
}
