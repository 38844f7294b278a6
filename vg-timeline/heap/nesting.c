#include "heap/nesting.h"

#include "heap/ranges.h"

struct Piece {
    Range range;
    Block *block;
    Family *family;
    Piece *outer, *next, **link; /* `next` and `link` make its family's list */
    OSet *inner;
};

Family allocator_family;

static Piece everything;
static bool has_pieces;
static const HeapListener *listener;

void nesting_set_listener(const HeapListener *new_listener)
{
    listener = new_listener;
}

/* An empty block still has an address of its own. */
static Range range_of(uint64_t address, uint64_t bytes)
{
    return (Range){address, address + VG_MAX(bytes, 1)};
}

static void give_to_outer(const Piece *piece, int64_t bytes)
{
    if (piece->outer->block)
        ledger_change(ledger_account_by_id(piece->outer->block->account), bytes, 0);
}

static void tell_of_death(const Block *block)
{
    if (UNLIKELY(listener))
        listener->died(block->address, block->bytes);
}

static void tell_of_birth(const Block *block, Path *path)
{
    if (UNLIKELY(listener))
        listener->born(block->address, block->bytes, path);
}

static void destroy_within(Piece *outer, Range range);

static Block *remove_piece(Piece *piece)
{
    Block *block = piece->block;
    destroy_within(piece, piece->range);
    give_to_outer(piece, (int64_t)block->bytes);
    if (piece->family == &allocator_family)
        blocks_take(block->address);
    *piece->link = piece->next;
    if (piece->next)
        piece->next->link = piece->link;
    ranges_remove(&piece->outer->inner, piece);
    tell_of_death(block);
    return block;
}

/* Recurses no deeper than there are families. */
static void destroy_within(Piece *outer, Range range)
{
    for (Piece *piece; (piece = ranges_find(outer->inner, range));)
        block_destroy(remove_piece(piece));
}

static void add_piece(Family *family, Block *block)
{
    Range range = range_of(block->address, block->bytes);
    Piece *outer = &everything;
    for (Piece *piece; (piece = ranges_find(outer->inner, range)); outer = piece)
        if (piece->family == family || piece->range.start > range.start ||
            piece->block->address + piece->block->bytes < range.end)
            break;
    destroy_within(outer, range);
    Piece *piece = ranges_add(&outer->inner, range, sizeof *piece);
    *piece = (Piece){range, block, family, outer, family->pieces, &family->pieces, NULL};
    if (piece->next)
        piece->next->link = &piece->next;
    family->pieces = piece;
    give_to_outer(piece, -(int64_t)block->bytes);
}

static Block *unsorted_blocks;

static void set_aside(Block *block)
{
    blocks_take(block->address);
    block->next = unsorted_blocks;
    unsorted_blocks = block;
}

static void add_to_table(Block *block)
{
    Block *stale = blocks_take(block->address);
    if (UNLIKELY(stale)) {
        tell_of_death(stale);
        block_destroy(stale);
    }
    blocks_add(block);
}

static OUT_OF_LINE void start_pieces(void)
{
    has_pieces = true;
    blocks_visit(set_aside);
    for (Block *block; (block = unsorted_blocks);) {
        unsorted_blocks = block->next;
        add_piece(&allocator_family, block);
        blocks_add(block);
    }
}

void nesting_add(Family *family, Block *block, Path *path)
{
    if (UNLIKELY(family != &allocator_family && !has_pieces))
        start_pieces();
    if (UNLIKELY(has_pieces))
        add_piece(family, block);
    if (family == &allocator_family)
        add_to_table(block);
    tell_of_birth(block, path);
}

static Piece *find_piece(const Family *family, uint64_t address)
{
    Piece *piece = &everything;
    do
        piece = ranges_find(piece->inner, range_of(address, 1));
    while (piece && (piece->family != family || piece->range.start != address));
    return piece;
}

Block *nesting_take(Family *family, uint64_t address)
{
    if (UNLIKELY(has_pieces || family != &allocator_family)) {
        Piece *piece = find_piece(family, address);
        return piece ? remove_piece(piece) : NULL;
    }
    Block *block = blocks_take(address);
    if (block)
        tell_of_death(block);
    return block;
}

void nesting_trim(Family *family, uint64_t start, uint64_t bytes)
{
    /* A block that is put back goes before the others on the list. */
    for (Piece *piece = family->pieces, *next; piece; piece = next) {
        next = piece->next;
        uint64_t from = VG_MAX(piece->range.start, start);
        uint64_t to = VG_MIN(piece->range.end, start + bytes);
        if (from == piece->range.start && to == piece->range.end)
            continue;
        Block *block = remove_piece(piece);
        if (from >= to) {
            block_destroy(block);
            continue;
        }
        Account *account = ledger_account_by_id(block->account);
        ledger_change(account, (int64_t)(to - from - block->bytes), 0);
        block->address = from;
        block->bytes = to - from;
        nesting_add(family, block, account->path ?: spending.current);
    }
}
