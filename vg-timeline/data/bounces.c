#include "data/bounces.h"

#include "data/data_objects.h"

typedef struct {
    uint64_t accesses, writes;
    uint64_t used_mask, written_mask;
} Traffic;

typedef struct {
    const Party *party;
    Traffic traffic;
    bool contends;
    enum {
        APART,
        OWN,
        RIVAL
    } side; /* as seen from one thread */
    bool thread_done;
} Entry;

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Adds the uses of any of the bytes in `mask`. */
static void add_traffic(Traffic *sum, const Party *party, uint64_t mask)
{
    for (const Use *use = party->uses; use; use = use->next) {
        if (!(use->mask & mask))
            continue;
        sum->accesses += use->count;
        sum->used_mask |= use->mask;
        if (use->accessor->kind != VGT_ACCESS_READ) {
            sum->writes += use->count;
            sum->written_mask |= use->mask;
        }
    }
}

uint64_t party_accesses(const Party *party)
{
    Traffic traffic = {0};
    add_traffic(&traffic, party, UINT64_MAX);
    return traffic.accesses;
}

/* Two blocks that never existed together, or two frames, which only took turns at the address. */
static bool never_meet(const Party *one, const Party *other)
{
    bool are_frames = one->object->kind == VGT_DATA_FRAME && other->object->kind == VGT_DATA_FRAME;
    return one->born > other->died || other->born > one->died ||
           (are_frames && one->object->function != other->object->function);
}

static bool contend(const Entry *a, const Entry *b)
{
    const Party *one = a->party, *other = b->party;
    return (a->traffic.writes || b->traffic.writes) && !never_meet(one, other) &&
           !order_precedes(one->span, other->span) && !order_precedes(other->span, one->span);
}

static void take_sides(Entry *entries, Entry *end, const Strand *strand)
{
    for (Entry *entry = entries; entry < end; entry++)
        entry->side = APART;
    for (Entry *own = entries; own < end; own++) {
        if (own->party->span->strand != strand)
            continue;
        own->thread_done = true;
        for (Entry *rival = entries; rival < end; rival++)
            if (rival->party->span->strand != strand && contend(own, rival)) {
                own->contends = true;
                own->side = OWN;
                rival->side = RIVAL;
            }
    }
}

static Traffic traffic_of(const Entry *entries, const Entry *end, unsigned side, uint64_t mask)
{
    Traffic sum = {0};
    for (const Entry *entry = entries; entry < end; entry++)
        if (entry->side == side)
            add_traffic(&sum, entry->party, mask);
    return sum;
}

static void add_thread(Bounces *bounces, const Entry *entries, const Entry *end)
{
    Traffic own = traffic_of(entries, end, OWN, UINT64_MAX);
    Traffic rivals = traffic_of(entries, end, RIVAL, UINT64_MAX);
    bounces->all += lesser(own.accesses, rivals.writes);
    bounces->over_common_bytes +=
        lesser(traffic_of(entries, end, OWN, rivals.written_mask).accesses,
               traffic_of(entries, end, RIVAL, own.used_mask).writes);
}

static void list_parties(Bounces *bounces, const Entry *entries, const Entry *end)
{
    const Entry *leader = NULL;
    for (const Entry *entry = entries; entry < end; entry++)
        if (entry->contends && (!leader || entry->traffic.writes > leader->traffic.writes ||
                                (entry->traffic.writes == leader->traffic.writes &&
                                 entry->party->origin < leader->party->origin)))
            leader = entry;
    if (leader)
        bounces->parties[bounces->party_count++] = leader->party;
    for (const Entry *entry = entries; entry < end; entry++)
        if (entry->contends && entry != leader)
            bounces->parties[bounces->party_count++] = entry->party;
}

void bounces_estimate(const Party *line, Bounces *bounces)
{
    static Entry entries[MAX_PARTIES];
    Entry *end = entries;
    uint64_t writes = 0;
    bounces->all = bounces->over_common_bytes = bounces->party_count = 0;
    if (!line || !line->next)
        return;
    for (const Party *party = line; party; party = party->next, end++) {
        *end = (Entry){.party = party};
        add_traffic(&end->traffic, party, UINT64_MAX);
        writes += end->traffic.writes;
    }
    for (const Entry *entry = entries; writes && entry < end; entry++)
        if (!entry->thread_done) {
            take_sides(entries, end, entry->party->span->strand);
            add_thread(bounces, entries, end);
        }
    /* The first fetch takes the line from nobody. */
    bounces->all -= bounces->all > 0;
    bounces->over_common_bytes -= bounces->over_common_bytes > 0;
    list_parties(bounces, entries, end);
}
