#include "data/bounces.h"

typedef struct {
    uint64_t reads, writes;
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

static const Traffic anywhere = {.used_mask = UINT64_MAX, .written_mask = UINT64_MAX};

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Adds the uses whose bytes clash with those of `other`. */
static void add_traffic(Traffic *sum, const Party *party, const Traffic *other)
{
    for (const Use *use = party->uses; use; use = use->next) {
        bool writes = use->accessor->kind != VGT_ACCESS_READ;
        if (!(use->mask & (writes ? other->used_mask : other->written_mask)))
            continue;
        *(writes ? &sum->writes : &sum->reads) += use->count;
        sum->used_mask |= use->mask;
        sum->written_mask |= writes ? use->mask : 0;
    }
}

uint64_t party_accesses(const Party *party)
{
    Traffic traffic = {0};
    add_traffic(&traffic, party, &anywhere);
    return traffic.reads + traffic.writes;
}

static bool contend(const Entry *a, const Entry *b)
{
    const Party *one = a->party, *other = b->party;
    return (a->traffic.writes || b->traffic.writes) && one->born <= other->died &&
           other->born <= one->died && !order_precedes(one->span, other->span) &&
           !order_precedes(other->span, one->span);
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

static Traffic traffic_of(const Entry *entries, const Entry *end, unsigned side,
                          const Traffic *other)
{
    Traffic sum = {0};
    for (const Entry *entry = entries; entry < end; entry++)
        if (entry->side == side)
            add_traffic(&sum, entry->party, other);
    return sum;
}

static uint64_t fetches(Traffic own, Traffic rivals)
{
    return lesser(own.reads + own.writes, rivals.writes + lesser(own.writes, rivals.reads));
}

static void add_thread(Bounces *bounces, const Entry *entries, const Entry *end)
{
    Traffic own = traffic_of(entries, end, OWN, &anywhere);
    Traffic rivals = traffic_of(entries, end, RIVAL, &anywhere);
    bounces->all += fetches(own, rivals);
    bounces->over_common_bytes +=
        fetches(traffic_of(entries, end, OWN, &rivals), traffic_of(entries, end, RIVAL, &own));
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
        add_traffic(&end->traffic, party, &anywhere);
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
