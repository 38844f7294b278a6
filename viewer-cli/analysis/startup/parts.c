#include "analysis/startup/parts.h"

#include "analysis/startup/columns.h"
#include "output/numbers.h"
#include "trace/costs.h"

enum {
    NOTABLE_FRACTION = 20
};

static const struct {
    const char *one, *several;
} nouns[VGT_STEP_KIND_COUNT] = {
    [VGT_STEP_SEARCH] = {"search", "searches"},
    [VGT_STEP_MAPPING] = {"mapping", "mappings"},
    [VGT_STEP_VERSIONS] = {"version check", "version checks"},
    [VGT_STEP_RELOCATION] = {"file relocated", "files relocated"},
    [VGT_STEP_LOOKUP] = {"symbol lookup", "symbol lookups"},
    [VGT_STEP_IFUNC] = {"ifunc resolver", "ifunc resolvers"},
    [VGT_STEP_CONSTRUCTOR] = {"constructor", "constructors"},
    [VGT_STEP_LAZY_BIND] = {"lazy bind", "lazy binds"},
    [VGT_STEP_DLOPEN] = {"dlopen", "dlopens"},
    [VGT_STEP_DLCLOSE] = {"dlclose", "dlcloses"},
    [VGT_STEP_EXIT_HANDLER] = {"exit handler", "exit handlers"},
    [VGT_STEP_DESTRUCTOR] = {"destructor", "destructors"},
};

static char *describe_part(const Part *part, VgtStepKind kind)
{
    return g_strdup_printf("%s %s", spell_count(part->count).text,
                           part->count == 1 ? nouns[kind].one : nouns[kind].several);
}

static bool is_empty(const Part *part)
{
    return !part->count && costs_are_zero(&part->costs);
}

/* "before main", "in main" or "after main", unless the query moves the end of start-up. */
static const char *stage_label(const Audit *audit, Stage stage)
{
    static const char *const usual[] = {"before main", "in main", "after main"};
    static const char *const moved[] = {"start-up", "after start-up", "exit"};
    return (audit->query.until ? moved : usual)[stage];
}

void add_stages(Document *document, const Audit *audit)
{
    Table *table = add_cost_table(document, audit, "stages", NULL);
    table_add_column(table, "name", NULL, 0);
    table_add_column(table, NULL, "stage", COLUMN_WORDS);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        add_costs(table, audit, &audit->stages[stage]);
        table_add(table, text_value(stage_name(stage)));
        table_add(table, text_value(stage_label(audit, stage)));
    }

    table = document_add_table(document, "phases");
    table->is_for_programs = true;
    table_add_column(table, "name", NULL, 0);
    add_metric_keys(table);
    for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++) {
        table_add(table, text_value(phase_name(phase)));
        add_metric_values(table, audit, &audit->phases[phase]);
    }
}

void add_programs(Document *document, const Audit *audit)
{
    Table *table = document_add_table(document, "programs");
    table->is_for_programs = audit->images->len == 1;
    table->shown_rows = audit->query.rows;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        table_add_column(table, stage_name(stage), stage_label(audit, stage),
                         COLUMN_SUMMED | COLUMN_RANK);
    table_add_column(table, "process", "process", 0);
    table_add_column(table, "command", "command", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_COMMAND);
    for (guint i = 0; i < audit->images->len; i++) {
        const Steps *steps = audit->images->pdata[i];
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            table_add(table, COUNT_VALUE(audit_value(audit, &steps->stages[stage])));
        table_add(table, INTEGER_VALUE(steps->image->process->number));
        table_add(table, text_value(steps->image->command));
    }
}

/* ---- By kind ---- */

static void add_part_keys(Table *table)
{
    table_add_column(table, "stage", NULL, 0);
    table_add_column(table, "kind", NULL, 0);
    table_add_column(table, "count", NULL, 0);
    table_add_column(table, "failed_opens", NULL, 0);
    add_metric_keys(table);
}

static void add_part_values(Table *table, const Audit *audit, Stage stage, const char *kind,
                            const Part *part)
{
    table_add(table, text_value(stage_name(stage)));
    table_add(table, text_value(kind));
    table_add(table, COUNT_VALUE(part->count));
    table_add(table, COUNT_VALUE(part->failed_opens));
    add_metric_values(table, audit, &part->costs);
}

static void add_shown_part(Table *table, const Audit *audit, const Part *part, guint depth,
                           const char *label)
{
    g_autoptr(GPtrArray) phrases = phrases_new();
    add_failed_opens(phrases, part->failed_opens);
    add_shown_costs(table, audit, &part->costs);
    table_add(table, COUNT_VALUE(depth));
    table_add(table, text_value(label));
    table_add(table, LIST_VALUE(phrases->pdata));
}

static void add_stage_parts(Table *shown, Table *data, const Audit *audit, Stage stage,
                            const Part *parts)
{
    static const char *const rest_kinds[] = {"rest_of_loader", "rest_of_constructors",
                                             "rest_of_main", "rest_of_exit"};
    static const char *const rest_labels[] = {"rest of the loader", "between constructors",
                                              "rest of main", "rest of exit"};
    for (VgtStepKind kind = 0; kind < VGT_STEP_KIND_COUNT; kind++) {
        if (is_empty(&parts[kind]))
            continue;
        g_autofree char *label = describe_part(&parts[kind], kind);
        add_shown_part(shown, audit, &parts[kind], 1, label);
        add_part_values(data, audit, stage, step_kind_name(kind), &parts[kind]);
    }
    for (VgtPhase phase = 0; !audit->query.library && phase < VGT_PHASE_COUNT; phase++) {
        Part rest = {.costs = audit->rest[stage][phase]};
        if (is_empty(&rest))
            continue;
        add_shown_part(shown, audit, &rest, 1, rest_labels[phase]);
        add_part_values(data, audit, stage, rest_kinds[phase], &rest);
    }
}

void add_parts(Document *document, const Audit *audit)
{
    Table *shown = document_add_table(document, NULL);
    add_cost_headings(shown, audit);
    table_add_column(shown, NULL, NULL, COLUMN_DEPTH);
    table_add_column(shown, NULL, "all of it, each counted once", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(shown, NULL, NULL, COLUMN_DETAILS);
    Table *data = document_add_table(document, "parts");
    data->is_for_programs = true;
    add_part_keys(data);

    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        Part parts[VGT_STEP_KIND_COUNT] = {0}, whole = {0};
        for (guint i = 0; i < audit->libraries->len; i++) {
            const LibrarySum *library = audit->libraries->pdata[i];
            for (VgtStepKind kind = 0; library->is_chosen && kind < VGT_STEP_KIND_COUNT; kind++) {
                part_add(&parts[kind], &library->parts.of[stage][kind]);
                costs_add(&whole.costs, &library->parts.of[stage][kind].costs);
            }
        }
        if (!audit->query.library)
            whole.costs = audit->stages[stage];
        if (!is_empty(&whole))
            add_shown_part(shown, audit, &whole, 0, stage_label(audit, stage));
        add_stage_parts(shown, data, audit, stage,
                        audit->query.library ? parts : audit->parts.of[stage]);
    }
}

/* ---- By library ---- */

char *describe_reason_for(const LibrarySum *library)
{
    const Library *first = library->first;
    if (first->kind != VGT_OBJECT_LIBRARY)
        return g_strdup(first->kind == VGT_OBJECT_PROGRAM ? "the program" : "the loader");
    if (first->needed_by)
        return g_strdup_printf("needed by %s", first->needed_by->name);
    if (!first->opened_by)
        return g_strdup(first->inherited ? "loaded before the fork" : "preloaded");
    g_autofree char *origin = describe_origin(step_origin(library->image, first->opened_by));
    return g_strdup_printf("dlopened %s", origin);
}

/* For the kinds that make a notable part of the library's start-up cost. */
static void add_part_phrases(GPtrArray *phrases, const Audit *audit, const LibrarySum *library)
{
    const Part *parts = library->parts.of[STAGE_STARTUP];
    uint64_t total = audit_value(audit, &library->stages[STAGE_STARTUP]), failed_opens = 0;
    for (VgtStepKind kind = 0; kind < VGT_STEP_KIND_COUNT; kind++) {
        uint64_t cost = audit_value(audit, &parts[kind].costs);
        failed_opens += parts[kind].failed_opens;
        if (!cost || cost < total / NOTABLE_FRACTION)
            continue;
        g_autofree char *label = describe_part(&parts[kind], kind);
        phrases_add(phrases, "%s: %s", kind == VGT_STEP_RELOCATION ? "relocation" : label,
                    spell_count(cost).text);
    }
    add_failed_opens(phrases, failed_opens);
}

static Table *add_library_table(Document *document, const Audit *audit, const char *key,
                                const char *heading)
{
    static const char *const keys[] = {"file", "used", "needed_by", "opened_by", "needs"};
    Table *table = add_cost_table(document, audit, key, NULL);
    table->shown_rows = audit->query.rows;
    table_add_column(table, "name", heading, COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, NULL, NULL, COLUMN_DETAILS);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, keys[i], NULL, 0);
    return table;
}

static void add_library(Table *table, const Audit *audit, const LibrarySum *library,
                        const VgtCosts *costs, const GPtrArray *phrases)
{
    const Library *first = library->first;
    const Function *opener =
        first->opened_by ? step_origin(library->image, first->opened_by).function : NULL;
    add_costs(table, audit, costs);
    table_add(table, text_value(first->name));
    table_add(table, LIST_VALUE(phrases->pdata));
    table_add(table, text_value(first->file));
    table_add(table, FLAG_VALUE(library->used));
    table_add(table, text_value(first->needed_by ? first->needed_by->name : NULL));
    table_add(table, text_value(opener ? function_name(opener) : NULL));
    table_add(table, LIST_VALUE(first->needed_names));
}

static void add_library_parts(Table *table, const Audit *audit, const LibrarySum *library)
{
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        for (VgtStepKind kind = 0; kind < VGT_STEP_KIND_COUNT; kind++) {
            if (is_empty(&library->parts.of[stage][kind]))
                continue;
            table_add(table, text_value(library->first->name));
            table_add(table, text_value(library->first->file));
            add_part_values(table, audit, stage, step_kind_name(kind),
                            &library->parts.of[stage][kind]);
        }
}

void add_libraries(Document *document, const Audit *audit)
{
    Table *table = add_library_table(document, audit, "libraries", "library, in start-up");
    table->is_for_programs = audit->query.library;
    Table *parts = document_add_table(document, "library_parts");
    parts->is_for_programs = true;
    table_add_column(parts, "library", NULL, 0);
    table_add_column(parts, "file", NULL, 0);
    add_part_keys(parts);
    for (guint i = 0; i < audit->libraries->len; i++) {
        const LibrarySum *library = audit->libraries->pdata[i];
        if (audit->query.library && !library->is_chosen)
            continue;
        g_autoptr(GPtrArray) phrases = phrases_new();
        add_part_phrases(phrases, audit, library);
        g_ptr_array_add(phrases, describe_reason_for(library));
        add_library(table, audit, library, &library->stages[STAGE_STARTUP], phrases);
        add_library_parts(parts, audit, library);
    }
}

void add_unused_libraries(Document *document, const Audit *audit)
{
    Table *table = add_library_table(document, audit, "unused_libraries", "library never called");
    if (audit->unused->len)
        document_remark(document, REMARK_NOTE,
                        "A library that this run never called may serve other runs, or be there "
                        "for its data or its constructors.");
    for (guint i = 0; i < audit->unused->len; i++) {
        const LibrarySum *library = audit->unused->pdata[i];
        g_autoptr(GPtrArray) phrases = phrases_new();
        g_ptr_array_add(phrases, describe_reason_for(library));
        add_library(table, audit, library, &library->costs, phrases);
    }
}
