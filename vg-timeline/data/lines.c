#include "data/lines.h"

#include "core/pages.h"
#include "data/findings.h"
#include "data/places.h"

enum {
    PAGE_LINES = PAGE_BYTES / VGT_SHARED_LINE_BYTES,
    /* Past this many instructions in a party, the least busy one loses its name, or is forgotten if
     * it only used its own frame. */
    MAX_NAMED_USES = 512,
    /* A line is pruned when its past weighs this much. A party that the running span follows weighs
     * 1, and one whose block is gone weighs more, since blocks come and go far more often. */
    MAX_PAST = 32,
    DEAD_PARTY_WEIGHT = 8
};

typedef struct LinePage {
    struct LinePage *next;
    uint64_t address;
    Party *lines[PAGE_LINES]; /* each with the latest party first */
} LinePage;

Use *recent_uses[RECENT_USES];

static Table pages_by_address;
static LinePage *pages;
/* `recent_uses` keeps pointers to these, so their memory is never used for anything else. */
static Use *free_uses;

static Accessor unnamed[VGT_ACCESS_KIND_COUNT] = {{.kind = VGT_ACCESS_READ},
                                                  {.kind = VGT_ACCESS_WRITE},
                                                  {.kind = VGT_ACCESS_UPDATE},
                                                  {.kind = VGT_ACCESS_ATOMIC}};

static Party **line_at(uint64_t address)
{
    uint64_t start = address - address % PAGE_BYTES;
    LinePage *page = table_find(&pages_by_address, start);
    if (!page) {
        page = host_alloc(sizeof *page);
        page->next = pages;
        page->address = start;
        table_add(&pages_by_address, start, pages = page);
    }
    return &page->lines[address % PAGE_BYTES / VGT_SHARED_LINE_BYTES];
}

static void drop_use(Use **link)
{
    Use *use = *link;
    *link = use->next;
    *use = (Use){.next = free_uses};
    free_uses = use;
}

static void drop_party(Party **link)
{
    Party *party = *link;
    *link = party->next;
    while (party->uses)
        drop_use(&party->uses);
    host_free(party, sizeof *party);
}

/* Of any function, if that is NULL. */
static bool has_shared_frame(const Party *line, const Function *function)
{
    for (; line; line = line->next)
        if (line->object->kind == VGT_DATA_FRAME &&
            (!function || line->object->function == function))
            return true;
    return false;
}

/* A stack's owner uses the line for other frames, before and after the one that it shares. */
static void drop_private_frames(Party *line)
{
    for (Party *party = line; party; party = party->next)
        for (Use **link = &party->uses; *link;) {
            const Accessor *accessor = (*link)->accessor;
            if (accessor->uses_own_frame && party->object->kind != VGT_DATA_FRAME &&
                !has_shared_frame(line, accessor->function)) {
                drop_use(link);
                party->named_uses--;
            } else {
                link = &(*link)->next;
            }
        }
}

/* False if the line bounces too seldom to be a finding. */
static bool report(Party *line, uint64_t address)
{
    static Bounces bounces;
    if (has_shared_frame(line, NULL))
        drop_private_frames(line);
    bounces_estimate(line, &bounces);
    if (bounces.all < VGT_FEWEST_BOUNCES)
        return false;
    findings_add(address - address % VGT_SHARED_LINE_BYTES, &bounces);
    return true;
}

static void settle(Party **line, uint64_t address)
{
    report(*line, address);
    while (*line)
        drop_party(line);
}

static unsigned weight_as_past(const Party *party, const Span *span)
{
    return party->died != STILL_ALIVE ? DEAD_PARTY_WEIGHT
                                      : party->span != span && order_precedes(party->span, span);
}

/* Keeps a line's memory from growing with the length of the run. */
static void make_room(Party **line, uint64_t address, const Span *span)
{
    unsigned count = 0, past = 0;
    for (const Party *party = *line; party; party = party->next, count++)
        past += weight_as_past(party, span);
    if (count < MAX_PARTIES && past < MAX_PAST)
        return;
    bool drop_all = report(*line, address) || count == MAX_PARTIES;
    while (*line)
        if (drop_all || weight_as_past(*line, span))
            drop_party(line);
        else
            line = &(*line)->next;
}

static Party *party_for(const DataPlace *place, uint64_t address, const Span *span)
{
    Party **line = line_at(address), **link = line, *party;
    DataPlace narrow = places_narrow_to_frame(place, address);
    while ((party = *link) &&
           (party->span != span || party->born != place->born || party->object != narrow.object))
        link = &party->next;
    if (party) {
        *link = party->next;
    } else {
        make_room(line, address, span);
        party = host_alloc(sizeof *party);
        *party = (Party){.span = span,
                         .object = narrow.object,
                         .origin = narrow.origin,
                         .born = place->born,
                         .died = STILL_ALIVE};
    }
    party->next = *line;
    return *line = party;
}

static Use *new_use(Party *party, Accessor *accessor)
{
    Use *use = free_uses ?: host_alloc_for_good(sizeof *use);
    free_uses = use->next;
    *use = (Use){.next = party->uses, .accessor = accessor};
    return party->uses = use;
}

static Use *unnamed_use(Party *party, unsigned kind)
{
    for (Use *use = party->uses; use; use = use->next)
        if (use->accessor == &unnamed[kind])
            return use;
    return new_use(party, &unnamed[kind]);
}

static Use *take_least_use(Party *party, Accessor *accessor)
{
    Use *least = party->uses;
    for (Use *use = least->next; use; use = use->next)
        if (use->accessor->function && (!least->accessor->function || use->count <= least->count))
            least = use;
    if (!least->accessor->uses_own_frame) {
        Use *sum = unnamed_use(party, least->accessor->kind);
        sum->mask |= least->mask;
        sum->count += least->count;
    }
    *least = (Use){.next = least->next, .accessor = accessor};
    return least;
}

static Use *use_for(Party *party, Accessor *accessor)
{
    uint64_t bit = UINT64_C(1) << accessor->id % 64;
    for (Use **link = &party->uses, *use; party->accessor_bits & bit && (use = *link);
         link = &use->next)
        if (use->accessor == accessor) {
            *link = use->next;
            use->next = party->uses;
            return party->uses = use;
        }
    party->accessor_bits |= bit;
    if (party->uses && party->named_uses == MAX_NAMED_USES)
        return take_least_use(party, accessor);
    party->named_uses++;
    return new_use(party, accessor);
}

static void use_line(Accessor *accessor, const DataPlace *place, uint64_t address, unsigned bytes,
                     const Span *span)
{
    Use *use = use_for(party_for(place, address, span), accessor);
    use->mask |= line_mask(address, bytes);
    use->count++;
    accessor->uses_own_frame = places_in_running_frame(place, address);
    use->key = use_key(accessor, place, address, span);
    recent_uses[use->key % RECENT_USES] = use;
}

void lines_add_use(Accessor *accessor, const DataPlace *place, uint64_t address, const Span *span)
{
    unsigned room = VGT_SHARED_LINE_BYTES - address % VGT_SHARED_LINE_BYTES;
    use_line(accessor, place, address, accessor->bytes, span);
    if (accessor->bytes > room)
        use_line(accessor, place, address + room, accessor->bytes - room, span);
}

/* The line also holds other places. Their threads may not have had their turn yet, so what was done
 * to this one stays for them to contend with, unless it is too little to matter. */
static void end_part_of_line(Party **line, const DataPlace *place)
{
    while (*line) {
        Party *party = *line;
        bool ends = party->born == place->born;
        if (ends && 2 * party_accesses(party) <= VGT_FEWEST_BOUNCES) {
            drop_party(line);
            continue;
        }
        if (ends)
            party->died = places_last_born();
        line = &party->next;
    }
}

static void end_in_page(LinePage *page, const DataPlace *place)
{
    uint64_t end = place->start + place->bytes;
    size_t i = place->start > page->address ? place->start % PAGE_BYTES / VGT_SHARED_LINE_BYTES : 0;
    for (uint64_t address;
         i < PAGE_LINES && (address = page->address + i * VGT_SHARED_LINE_BYTES) < end; i++)
        if (page->lines[i] && address >= place->start && address + VGT_SHARED_LINE_BYTES <= end)
            settle(&page->lines[i], address);
        else if (place->born)
            end_part_of_line(&page->lines[i], place);
}

void lines_end_place(const DataPlace *place)
{
    uint64_t first = place->start - place->start % PAGE_BYTES;
    uint64_t bytes = place->start + place->bytes - first;
    /* Programs reserve far more pages than they use. */
    if (bytes / PAGE_BYTES > pages_by_address.count) {
        for (LinePage *page = pages; page; page = page->next)
            if (page->address - first < bytes)
                end_in_page(page, place);
        return;
    }
    for (uint64_t offset = 0; offset < bytes; offset += PAGE_BYTES) {
        LinePage *page = table_find(&pages_by_address, first + offset);
        if (page)
            end_in_page(page, place);
    }
}

void lines_settle_range(uint64_t address, uint64_t bytes)
{
    lines_end_place(&(DataPlace){.start = address, .bytes = bytes});
}

void lines_settle_all(void)
{
    lines_settle_range(0, UINT64_MAX);
    for (LinePage *page; (page = pages); host_free(page, sizeof *page))
        pages = page->next;
    table_clear(&pages_by_address, NULL);
}
