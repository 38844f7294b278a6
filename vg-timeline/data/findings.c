#include "data/findings.h"

#include "data/data_objects.h"

enum {
    KEPT_LINES = 32,
    /* Past this many in one line, further threads are not told apart. */
    MAX_THREAD_USES = 512
};

typedef struct {
    DataObject *object;
    int64_t offset;
    const Accessor *accessor;
    uint64_t mask, count;
    uint32_t thread;
} SharedUse;

typedef struct {
    int64_t offset;
    uint64_t address, bounces, true_bounces, spells;
    SharedUse *uses;
    size_t use_count, use_capacity;
} SharedLine;

typedef struct {
    SharedLine lines[KEPT_LINES]; /* those without spells are free */
    uint64_t other_spells, other_bounces;
} Ranking;

typedef struct Findings {
    struct Findings *next;
    DataObject *object;
    Ranking rankings[2]; /* false sharing, then true */
} Findings;

static Findings *all_findings;

static Ranking *ranking_of(DataObject *object, bool is_true)
{
    if (!object->findings) {
        object->findings = host_alloc(sizeof *object->findings);
        object->findings->next = all_findings;
        object->findings->object = object;
        all_findings = object->findings;
    }
    return &object->findings->rankings[is_true];
}

static void forget_line(SharedLine *line)
{
    host_free(line->uses, line->use_capacity * sizeof *line->uses);
    *line = (SharedLine){0};
}

/* NULL if a new line with so few bounces is not worth keeping. */
static SharedLine *line_at(Ranking *ranking, int64_t offset, uint64_t address, uint64_t bounces)
{
    SharedLine *least = ranking->lines;
    for (SharedLine *line = ranking->lines; line < ranking->lines + KEPT_LINES; line++) {
        if (line->spells && line->offset == offset)
            return line;
        if (line->bounces < least->bounces)
            least = line;
    }
    if (least->bounces >= bounces)
        return NULL;
    ranking->other_spells += least->spells;
    ranking->other_bounces += least->bounces;
    forget_line(least);
    least->offset = offset;
    least->address = address;
    return least;
}

static SharedUse *find_use(const SharedLine *line, const SharedUse *like)
{
    for (SharedUse *use = line->uses; use < line->uses + line->use_count; use++)
        if (use->accessor == like->accessor && use->thread == like->thread &&
            use->object == like->object && use->offset == like->offset &&
            (use->mask == like->mask || !like->thread))
            return use;
    return NULL;
}

static void add_use(SharedLine *line, SharedUse use)
{
    SharedUse *same = find_use(line, &use);
    if (!same && line->use_count >= MAX_THREAD_USES) {
        use.thread = 0;
        same = find_use(line, &use);
    }
    if (same) {
        same->mask |= use.mask;
        same->count += use.count;
        return;
    }
    line->uses = array_reserve(line->uses, &line->use_capacity, line->use_count + 1, sizeof use);
    line->uses[line->use_count++] = use;
}

/* Only other threads learn which frame a line of a stack is in. Its owner borrows that. */
static const Party *best_named(const Party *party, const Bounces *bounces)
{
    for (unsigned i = 0; party->object->kind != VGT_DATA_FRAME && i < bounces->party_count; i++) {
        const Party *other = bounces->parties[i];
        if (other->object->kind == VGT_DATA_FRAME && other->born == party->born)
            return other;
    }
    return party;
}

void findings_add(uint64_t address, const Bounces *bounces)
{
    const Party *leader = best_named(bounces->parties[0], bounces);
    Ranking *ranking =
        ranking_of(leader->object, 2 * bounces->over_common_bytes + 1 >= bounces->all);
    SharedLine *line = line_at(ranking, (int64_t)(address - leader->origin), address, bounces->all);
    if (!line) {
        ranking->other_spells++;
        ranking->other_bounces += bounces->all;
        return;
    }
    line->spells++;
    line->bounces += bounces->all;
    line->true_bounces += bounces->over_common_bytes;
    for (unsigned i = 0; i < bounces->party_count; i++) {
        const Party *party = bounces->parties[i], *named = best_named(party, bounces);
        for (const Use *use = party->uses; use; use = use->next)
            add_use(line,
                    (SharedUse){named->object, (int64_t)(address - named->origin), use->accessor,
                                use->mask, use->count, party->span->strand->thread});
    }
}

static void write_use(const SharedUse *use)
{
    Function *function = use->accessor->function;
    writer_put(&(VgtRecord){
        .kind = VGT_RECORD_SHARED_USE,
        .shared_use = {.object = data_object_define(use->object),
                       .offset = use->offset,
                       .mask = use->mask,
                       .thread = use->thread,
                       .function = function ? code_define_function(function) : 0,
                       .start = function ? function_start_of(function, use->accessor->address) : 0,
                       .kind = use->accessor->kind,
                       .count = use->count}});
}

static void write_ranking(DataObject *object, const Ranking *ranking, bool is_true)
{
    uint32_t id = data_object_define(object);
    for (const SharedLine *line = ranking->lines; line < ranking->lines + KEPT_LINES; line++) {
        if (line->spells)
            writer_put(
                &(VgtRecord){.kind = VGT_RECORD_SHARED_LINE,
                             .shared_line = {id, line->offset, line->address, is_true,
                                             line->bounces, line->true_bounces, line->spells}});
        for (size_t i = 0; i < line->use_count; i++)
            write_use(&line->uses[i]);
    }
    if (ranking->other_spells)
        writer_put(&(VgtRecord){
            .kind = VGT_RECORD_SHARED_REST,
            .shared_rest = {id, is_true, ranking->other_spells, ranking->other_bounces}});
}

void findings_write(void)
{
    for (const Findings *findings = all_findings; findings; findings = findings->next)
        for (int is_true = 0; is_true < 2; is_true++)
            write_ranking(findings->object, &findings->rankings[is_true], is_true);
}

void findings_drop(void)
{
    for (Findings *findings; (findings = all_findings); host_free(findings, sizeof *findings)) {
        all_findings = findings->next;
        findings->object->findings = NULL;
        for (int is_true = 0; is_true < 2; is_true++)
            for (int i = 0; i < KEPT_LINES; i++)
                forget_line(&findings->rankings[is_true].lines[i]);
    }
}
