/* A trace holds no code, so a function is known by what it does: who calls it and how often, what
 * it calls, and how many instructions it runs. A wrong guess only changes how a cause is worded:
 * the two functions' costs are then compared, rather than listed as a new and a vanished call. */
#include "analysis/diff/renames.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/path_walk.h"
#include "output/fit.h"

enum {
    ENOUGH_EVIDENCE = 4,
    TRIVIAL_BYTES = 16, /* unrelated functions this small are often alike */
    MAX_RIVALS = 64 /* the costliest of a caller's callees, in each run, are tried pair by pair */
};

static const double exact_distance = 1e-9, near_distance = 0.15;

typedef struct {
    Match *match;
    Side side;
    uint64_t calls, instructions, inclusive;
    GHashTable *callees; /* the Matches that both runs have; NULL if there are none */
    bool is_taken;
} Suspect;

typedef struct {
    const Comparison *comparison;
    Match **heirs;
    Suspect *suspects; /* by match index; `match` is NULL for the others */
    Side side;
    GPtrArray *stack;        /* of Matches */
    GHashTable *by_caller;   /* a Match to an array of the Suspects that it calls */
    GHashTable *known_calls; /* from a Match to a suspect */
    GQueue callers;          /* whose suspects are yet to be paired */
} Search;

typedef struct {
    Suspect *suspects[SIDE_COUNT];
    int evidence;
} Pair;

bool is_unmatched(const Match *match)
{
    const Function *old = match->functions[OLD], *new = match->functions[NEW];
    return !old != !new && (old ? old : new)->symbol && match->module->rebuilt &&
           match->kind == MATCHED_BY_NAME;
}

/* ---- What the suspects do ---- */

static GPtrArray *suspects_of(Search *search, const Match *caller)
{
    GPtrArray *suspects = g_hash_table_lookup(search->by_caller, caller);
    if (!suspects) {
        suspects = g_ptr_array_new();
        g_hash_table_insert(search->by_caller, (gpointer)caller, suspects);
        g_queue_push_tail(&search->callers, (gpointer)caller);
    }
    return suspects;
}

static void enter(const PathStep *step, void *data)
{
    Search *search = data;
    const Match *match = match_of(search->comparison, search->side, step->function);
    const Match *caller = search->stack->pdata[search->stack->len - 1];
    g_ptr_array_add(search->stack, (gpointer)match);
    Suspect *suspect = &search->suspects[match->index], *outer = &search->suspects[caller->index];
    if (suspect->match) {
        suspect->calls += step->calls;
        suspect->instructions += step->self;
        if (caller != match &&
            g_hash_table_add(search->known_calls, pair_key(caller->index, match->index)))
            g_ptr_array_add(suspects_of(search, caller), suspect);
    } else if (outer->match && step->function->kind != VGT_FUNCTION_PLT) {
        if (!outer->callees)
            outer->callees = g_hash_table_new(NULL, NULL);
        g_hash_table_add(outer->callees, (gpointer)match);
    }
}

static void leave(const PathStep *step, void *data)
{
    const Search *search = data;
    const Match *match = g_ptr_array_remove_index(search->stack, search->stack->len - 1);
    if (match != search->stack->pdata[search->stack->len - 1])
        search->suspects[match->index].inclusive += step->inclusive;
}

static void observe(Search *search)
{
    Selection everything = selection_of_everything();
    for (search->side = OLD; search->side < SIDE_COUNT; search->side++) {
        const Model *model = search->comparison->models[search->side];
        g_autoptr(GPtrArray) stack = search->stack = g_ptr_array_new();
        g_ptr_array_add(
            stack, (gpointer)match_of(search->comparison, search->side, model->symbols->entry));
        path_walk(model, &everything, enter, leave, search);
    }
}

/* ---- How alike two are ---- */

/* From 0 to 3. The amounts are compared in total and for each call, since either may have changed.
 */
static int likeness(const Suspect *old, uint64_t old_amount, const Suspect *new,
                    uint64_t new_amount)
{
    double ratio = (double)new_amount / (double)MAX(old_amount, 1);
    double per_call =
        old->calls && new->calls ? ratio *(double)old->calls / (double)new->calls : ratio;
    double distance = MIN(fabs(ratio - 1), fabs(per_call - 1));
    return distance <= exact_distance ? 3 : distance <= near_distance ? 2 : 0;
}

static bool share_most_callees(GHashTable *ours, GHashTable *theirs)
{
    if (!ours || !theirs)
        return false;
    guint shared = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, ours);
    for (gpointer callee; g_hash_table_iter_next(&iterator, &callee, NULL);)
        shared += g_hash_table_contains(theirs, callee);
    return 2 * shared > MAX(g_hash_table_size(ours), g_hash_table_size(theirs));
}

/* Without its scopes and template arguments. The caller frees it. */
static char *last_word(const char *name)
{
    g_autofree char *plain = drop_templates(name, 0);
    const char *scope = g_strrstr(plain, "::");
    const char *word = scope ? scope + strlen("::") : plain;
    return g_strndup(word, strcspn(word, "<#"));
}

static bool have_one_last_word(const Match *old, const Match *new)
{
    g_autofree char *ours = last_word(old->name);
    g_autofree char *theirs = last_word(new->name);
    return g_str_equal(ours, theirs);
}

/* For two suspects that have the same caller. An inlined function has no calls to compare. */
static int evidence_for(const Suspect *old, const Suspect *new)
{
    /* The standard library's functions change only their template arguments. */
    bool is_namesake = have_one_last_word(old->match, new->match);
    if ((old->match->is_opaque || new->match->is_opaque) && !is_namesake)
        return 0;
    uint64_t bytes = old->match->bytes[OLD];
    int own = likeness(old, old->instructions, new, new->instructions);
    int whole = likeness(old, old->inclusive, new, new->inclusive);
    return 2 * (old->calls == new->calls || !old->calls || !new->calls) + MAX(own, whole) +
           (own && whole && old->inclusive > old->instructions) +
           (bytes && bytes == new->match->bytes[NEW]) +
           2 * share_most_callees(old->callees, new->callees) + 2 * is_namesake -
           (!whole && !old->callees != !new->callees);
}

/* ---- Pairing ---- */

/* The two functions' callees now have one caller, and get their turn. */
static void take(Search *search, Suspect *old, Suspect *new)
{
    old->is_taken = new->is_taken = true;
    search->heirs[old->match->index] = new->match;
    new->match->kind = MATCHED_AS_RENAMED;
    GPtrArray *callees = suspects_of(search, new->match);
    g_ptr_array_extend(callees, suspects_of(search, old->match), NULL, NULL);
    g_queue_push_tail(&search->callers, new->match);
}

/* Pairs functions of equal size that do exactly the same, in the order in which they first ran.
 * The old run's suspects come first. */
static void take_twins(Search *search, const GPtrArray *suspects)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < suspects->len; i++) {
        Suspect *suspect = suspects->pdata[i];
        uint64_t bytes = suspect->match->bytes[suspect->side];
        if (bytes < TRIVIAL_BYTES)
            continue;
        g_autofree char *key =
            g_strdup_printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, bytes, suspect->calls,
                            suspect->instructions, suspect->inclusive);
        GQueue *queue = g_hash_table_lookup(waiting, key);
        if (!queue)
            g_hash_table_insert(waiting, g_steal_pointer(&key), queue = g_queue_new());
        if (suspect->side == OLD)
            g_queue_push_tail(queue, suspect);
        else if (queue->length)
            take(search, g_queue_pop_head(queue), suspect);
    }
}

static int costliest_first(gconstpointer a, gconstpointer b)
{
    return largest_first((*(Suspect *const *)a)->inclusive, (*(Suspect *const *)b)->inclusive);
}

static int likeliest_first(gconstpointer a, gconstpointer b)
{
    return ((const Pair *)b)->evidence - ((const Pair *)a)->evidence;
}

static void take_likeliest(Search *search, GPtrArray *suspects)
{
    g_ptr_array_sort(suspects, costliest_first);
    Suspect *rivals[SIDE_COUNT][MAX_RIVALS];
    guint counts[SIDE_COUNT] = {0};
    for (guint i = 0; i < suspects->len; i++) {
        Suspect *suspect = suspects->pdata[i];
        if (!suspect->is_taken && counts[suspect->side] < MAX_RIVALS)
            rivals[suspect->side][counts[suspect->side]++] = suspect;
    }
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    for (guint i = 0; i < counts[OLD] * counts[NEW]; i++) {
        Suspect *old = rivals[OLD][i / counts[NEW]], *new = rivals[NEW][i % counts[NEW]];
        Pair pair = {{old, new}, evidence_for(old, new)};
        if (pair.evidence >= ENOUGH_EVIDENCE)
            g_array_append_val(pairs, pair);
    }
    g_array_sort(pairs, likeliest_first);
    for (guint i = 0; i < pairs->len; i++) {
        Suspect **pair = g_array_index(pairs, Pair, i).suspects;
        if (!pair[OLD]->is_taken && !pair[NEW]->is_taken)
            take(search, pair[OLD], pair[NEW]);
    }
}

/* Certain pairs go first, wherever they are called from, since their callers may be gone too. */
static void pair_suspects(Search *search, const GPtrArray *suspects)
{
    take_twins(search, suspects);
    for (const Match *caller; (caller = g_queue_pop_head(&search->callers));)
        take_likeliest(search, suspects_of(search, caller));
}

void find_renames(const Comparison *comparison, Match **heirs)
{
    Suspect *by_index = g_new0(Suspect, comparison->matches->len);
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    bool has_any[SIDE_COUNT] = {false};
    for (guint i = 0; i < comparison->matches->len; i++) {
        Match *match = comparison->matches->pdata[i];
        if (!is_unmatched(match))
            continue;
        by_index[i] = (Suspect){.match = match, .side = match->functions[OLD] ? OLD : NEW};
        has_any[by_index[i].side] = true;
        g_ptr_array_add(suspects, &by_index[i]);
    }

    g_autoptr(GHashTable) by_caller =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) known_calls = g_hash_table_new(hash_packed_pair, NULL);
    Search search = {.comparison = comparison,
                     .heirs = heirs,
                     .suspects = by_index,
                     .by_caller = by_caller,
                     .known_calls = known_calls};
    if (has_any[OLD] && has_any[NEW]) {
        observe(&search);
        pair_suspects(&search, suspects);
    }
    for (guint i = 0; i < suspects->len; i++)
        g_clear_pointer(&((Suspect *)suspects->pdata[i])->callees, g_hash_table_unref);
    g_free(by_index);
}
