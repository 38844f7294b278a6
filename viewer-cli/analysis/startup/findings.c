#include "analysis/startup/findings.h"

#include "analysis/startup/parts.h"
#include "model/printable.h"
#include "output/fit.h"
#include "output/numbers.h"
#include "trace/costs.h"

enum {
    COMMAND_WIDTH = 40,
    NAME_WIDTH = 48,
    /* Parts of a run below a hundredth get no sentence of their own. */
    NOTABLE_FRACTION = 100,
    NOTABLE_FAILED_OPENS = 10
};

typedef struct {
    char text[2 * sizeof(NumberText) + sizeof " ()"];
} Amount;

/* 1,234 (5.6%) */
static Amount amount(const Audit *audit, const VgtCosts *costs)
{
    Amount spelled;
    uint64_t value = audit_value(audit, costs);
    g_snprintf(spelled.text, sizeof spelled.text, "%s (%s)", spell_count(value).text,
               spell_share(value, audit_value(audit, &audit->total)).text);
    return spelled;
}

static bool is_notable(const Audit *audit, const VgtCosts *costs)
{
    return audit_value(audit, costs) > audit_value(audit, &audit->total) / NOTABLE_FRACTION;
}

/* With its library, unless its name has that already. */
static char *step_in_prose(const Step *step)
{
    g_autofree char *whole = step_name(step);
    g_autofree char *name = fit_name(whole, NAME_WIDTH);
    bool names_library = !step->library || g_str_has_prefix(whole, step->library->name);
    return names_library ? g_steal_pointer(&name)
                         : g_strdup_printf("%s in %s", name, step->library->name);
}

static void find_shares(Document *document, const Audit *audit)
{
    g_autofree char *subject =
        audit->images->len == 1
            ? fit_command(((const Steps *)audit->images->pdata[0])->image->command, COMMAND_WIDTH)
            : g_strdup_printf("%s programs and forks", spell_count(audit->images->len).text);
    g_autofree char *end = printable_string(audit->query.until ? audit->query.until : "main");
    uint64_t total = audit_value(audit, &audit->total);
    NumberText shares[STAGE_COUNT];
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        shares[stage] = spell_share(audit_value(audit, &audit->stages[stage]), total);
    document_remark(document, REMARK_FINDING, "%s: %s of %s %s came before %s, %s %s and %s %s.",
                    subject, shares[STAGE_STARTUP].text, spell_count(total).text,
                    audit->query.selection->metric->noun, end, shares[STAGE_MAIN].text,
                    audit->query.until ? "after it" : "in it", shares[STAGE_EXIT].text,
                    audit->query.until ? "at exit" : "after it");
}

/* Many small steps can make one library the costliest, though another has the largest step. */
static char *describe_bulk(const Audit *audit, const Ranking *ranking)
{
    g_autoptr(GHashTable) sums = g_hash_table_new(g_str_hash, g_str_equal);
    uint64_t total = audit_value(audit, &ranking->costs);
    const Library *costliest = ((const Ranked *)ranking->rows->pdata[0])->first->library;
    for (guint i = 0; i < ranking->rows->len; i++) {
        const Ranked *row = ranking->rows->pdata[i];
        const Library *library = row->first->library;
        if (!library || (costliest && g_str_equal(library->file, costliest->file)))
            continue;
        gsize sum = GPOINTER_TO_SIZE(g_hash_table_lookup(sums, library->file)) +
                    audit_value(audit, &row->costs);
        if (sum > total / 2)
            return g_strdup_printf(", most of it in %s", library->name);
        g_hash_table_insert(sums, library->file, GSIZE_TO_POINTER(sum));
    }
    return g_strdup("");
}

static void find_ranking(Document *document, const Audit *audit, const Rankings *rankings,
                         RankingKind kind)
{
    static const char *const nouns[][2] = {
        [RANKING_CONSTRUCTORS] = {"constructor", "constructors"},
        [RANKING_DLOPENS] = {"dlopen of", "dlopens"},
        [RANKING_EXIT] = {"exit handler or destructor", "exit handlers and destructors"}};
    const Ranking *ranking = &rankings->of[kind];
    if (!audit_value(audit, &ranking->costs))
        return;
    const Ranked *costliest = ranking->rows->pdata[0];
    g_autofree char *name = step_in_prose(costliest->first);
    if (ranking->count == 1) {
        document_remark(document, REMARK_FINDING, "The %s %s cost %s.", nouns[kind][0], name,
                        amount(audit, &ranking->costs).text);
        return;
    }
    g_autofree char *bulk = describe_bulk(audit, ranking);
    document_remark(document, REMARK_FINDING, "%s %s cost %s%s. The costliest is %s, at %s.",
                    spell_count(ranking->count).text, nouns[kind][1],
                    amount(audit, &ranking->costs).text, bulk, name,
                    spell_count(audit_value(audit, &costliest->costs)).text);
}

static VgtCosts loading_of(const Parts *parts)
{
    VgtCosts costs = {0};
    for (VgtStepKind kind = VGT_STEP_SEARCH; kind <= VGT_STEP_IFUNC; kind++)
        costs_add(&costs, &parts->of[STAGE_STARTUP][kind].costs);
    return costs;
}

static void find_loading(Document *document, const Audit *audit)
{
    const Part *searches = &audit->parts.of[STAGE_STARTUP][VGT_STEP_SEARCH];
    if (!audit->parts.of[STAGE_STARTUP][VGT_STEP_RELOCATION].count || !audit->libraries->len)
        return;
    const LibrarySum *costliest = NULL;
    VgtCosts all = loading_of(&audit->parts), most = {0};
    for (guint i = 0; i < audit->libraries->len; i++) {
        VgtCosts costs = loading_of(&((const LibrarySum *)audit->libraries->pdata[i])->parts);
        if (!costliest || audit_value(audit, &costs) > audit_value(audit, &most)) {
            costliest = audit->libraries->pdata[i];
            most = costs;
        }
    }
    g_autofree char *misses = searches->failed_opens < NOTABLE_FAILED_OPENS
                                  ? g_strdup("")
                                  : g_strdup_printf(", and %s opens failed on the way",
                                                    spell_count(searches->failed_opens).text);
    document_remark(document, REMARK_FINDING,
                    "Loading and relocating cost %s, of which %s took %s%s.",
                    amount(audit, &all).text, costliest->first->name,
                    spell_count(audit_value(audit, &most)).text, misses);
}

static void find_unused(Document *document, const Audit *audit)
{
    if (!audit->unused->len)
        return;
    VgtCosts costs = {0};
    for (guint i = 0; i < audit->unused->len; i++)
        costs_add(&costs, &((const LibrarySum *)audit->unused->pdata[i])->costs);
    const char *costliest = ((const LibrarySum *)audit->unused->pdata[0])->first->name;
    if (audit->unused->len == 1)
        document_remark(document, REMARK_FINDING, "%s was loaded but never called, and cost %s.",
                        costliest, amount(audit, &costs).text);
    else
        document_remark(document, REMARK_FINDING,
                        "%u libraries were loaded but never called, and cost %s; %s cost most.",
                        audit->unused->len, amount(audit, &costs).text, costliest);
}

static void find_chosen_libraries(Document *document, const Audit *audit)
{
    for (guint i = 0; i < audit->libraries->len; i++) {
        const LibrarySum *library = audit->libraries->pdata[i];
        if (!library->is_chosen)
            continue;
        g_autofree char *reason = describe_reason_for(library);
        document_remark(
            document, REMARK_FINDING, "%s (%s) cost %s of the %s %s to load, start and stop.%s",
            library->first->file, reason, amount(audit, &library->costs).text,
            spell_count(audit_value(audit, &audit->total)).text,
            audit->query.selection->metric->noun, library->used ? "" : " It was never called.");
    }
}

static void suggest_next(Document *document, const Audit *audit, const Rankings *rankings)
{
    g_autofree char *selection = selection_options(audit->query.selection);
    g_autofree char *until = audit->query.until ? shell_word(audit->query.until) : NULL;
    g_autofree char *options =
        until ? g_strdup_printf("%s--until=%s ", selection, until) : g_strdup(selection);
    const GPtrArray *constructors = rankings->of[RANKING_CONSTRUCTORS].rows;
    bool are_notable = is_notable(audit, &rankings->of[RANKING_CONSTRUCTORS].costs);
    const Function *costliest =
        are_notable ? ((const Ranked *)constructors->pdata[0])->first->function : NULL;
    if (costliest && text_width(function_name(costliest)) <= NAME_WIDTH) {
        g_autofree char *word = shell_word(function_name(costliest));
        document_suggest(document, "a constructor", "tree %s--within=%s", selection, word);
    }
    if (!audit->query.library && audit->libraries->len > 1) {
        const LibrarySum *library = audit->libraries->pdata[0];
        g_autofree char *word = shell_word(library->first->name);
        document_suggest(document, "one library", "startup %s--library=%s", options, word);
    }
    if (!audit->query.lists_steps)
        document_suggest(document, "in order", "startup %s--steps", options);
}

void add_findings(Document *document, const Audit *audit, const Rankings *rankings)
{
    if (audit->query.library)
        find_chosen_libraries(document, audit);
    else
        find_shares(document, audit);
    suggest_next(document, audit, rankings);
    if (audit->query.lists_steps)
        return;
    find_ranking(document, audit, rankings, RANKING_CONSTRUCTORS);
    if (!audit->query.library) {
        find_loading(document, audit);
        find_unused(document, audit);
    }
    if (is_notable(audit, &rankings->of[RANKING_DLOPENS].costs))
        find_ranking(document, audit, rankings, RANKING_DLOPENS);
    if (is_notable(audit, &rankings->of[RANKING_EXIT].costs))
        find_ranking(document, audit, rankings, RANKING_EXIT);
}

/* ---- What is missing ---- */

/* The image's loader, if none of its work could be told apart. */
static const Library *silent_loader(const Steps *steps)
{
    for (guint i = 0; i < steps->steps->len; i++)
        if (((const Step *)steps->steps->pdata[i])->kind == VGT_STEP_RELOCATION)
            return NULL;
    for (guint i = 0; i < steps->libraries->len; i++) {
        const Library *library = steps->libraries->pdata[i];
        if (library->kind == VGT_OBJECT_LOADER && !library->inherited &&
            !costs_are_zero(&steps->rest[STAGE_STARTUP][VGT_PHASE_CONSTRUCTORS]))
            return library;
    }
    return NULL;
}

static bool lacks_registrations(const Steps *steps)
{
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        if (step->kind == VGT_STEP_EXIT_HANDLER && !step->registration)
            return true;
    }
    return false;
}

void add_startup_notices(Document *document, const Audit *audit)
{
    const Library *loader = NULL;
    bool unregistered = false;
    for (guint i = 0; i < audit->images->len; i++) {
        if (!loader)
            loader = silent_loader(audit->images->pdata[i]);
        unregistered |= lacks_registrations(audit->images->pdata[i]);
    }
    document_set(document, "loader_steps_seen", FLAG_VALUE(!loader));
    if (loader)
        document_remark(document, REMARK_NOTICE,
                        "Search, mapping, relocation and symbol lookup are not told apart for %s, "
                        "and count as the rest of the loader or of a dlopen. That takes glibc's "
                        "loader and its debug symbols (Debian's libc6-dbg) when recording.",
                        loader->file);
    if (unregistered)
        document_remark(document, REMARK_NOTICE,
                        "A static program without symbols does not show where exit handlers were "
                        "registered, and the C library's own clean-up counts among them.");
    if (audit->until_is_inlined)
        document_remark(document, REMARK_NOTICE,
                        "The function of --until is inlined, so start-up ends at the first call "
                        "or syscall known to be its own, which can be later than its start. A mark "
                        "is exact.");
    if (audit->query.until && audit->images_with_until < audit->images->len)
        document_remark(document, REMARK_NOTICE,
                        "%u of the %u programs and forks got as far as --until. Start-up ends at "
                        "main in the others.",
                        audit->images_with_until, audit->images->len);
    if (costs_are_zero(&audit->phases[VGT_PHASE_MAIN]))
        document_remark(document, REMARK_NOTICE, "The run never reached main.");
    else if (costs_are_zero(&audit->phases[VGT_PHASE_EXIT]) && audit->model->complete)
        document_remark(document, REMARK_NOTICE,
                        "No exit handlers ran: main did not return, and nothing called exit.");
}

void find_costly_startup(Document *document, const Model *model)
{
    uint64_t total = model->totals.of[VGT_INSTRUCTIONS];
    uint64_t in_constructors = model->phases[VGT_PHASE_CONSTRUCTORS].of[VGT_INSTRUCTIONS];
    if (in_constructors + model->phases[VGT_PHASE_LOADER].of[VGT_INSTRUCTIONS] >
        total / NOTABLE_FRACTION)
        document_suggest(document, "what ran before main", "startup");
    if (in_constructors <= total / NOTABLE_FRACTION)
        return;
    /* A damaged section is for `vgt startup` to report. */
    Selection everything = selection_of_everything();
    g_autoptr(Audit) audit = audit_new(model, &(StartupQuery){.selection = &everything}, NULL);
    if (!audit)
        return;
    g_auto(Rankings) rankings = rankings_of(audit);
    if (is_notable(audit, &rankings.of[RANKING_CONSTRUCTORS].costs))
        find_ranking(document, audit, &rankings, RANKING_CONSTRUCTORS);
}
