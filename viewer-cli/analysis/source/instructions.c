/* The view of `vgt annotate --by=instruction`. */
#include <inttypes.h>

#include "analysis/find_function.h"
#include "analysis/source/annotate.h"
#include "analysis/top.h"
#include "model/instructions.h"
#include "model/machine_code.h"
#include "model/path_walk.h"
#include "model/printable.h"
#include "output/numbers.h"
#include "trace/costs.h"

enum {
    HOT_FRACTION = 100
};

typedef struct {
    const Function *function; /* the real one */
    uint64_t address, self, executions;
    uint64_t in_calls; /* all that ran under its calls */
    uint64_t covered;  /* what `function` cost itself under them */
    uint64_t self_on_entry;
    guint times_on_path;
    const Function *callee; /* the one that had the costliest path */
    uint64_t callee_cost;
    bool is_hot;
} Instruction;

typedef struct {
    const Model *model;
    const Metric *metric;
    const bool *focus;
    GHashTable *instructions; /* a set */
    uint64_t *self_so_far;    /* by real function */
} Tally;

static guint hash_instruction(gconstpointer instruction)
{
    return ((const Instruction *)instruction)->address;
}

static int compare_instructions(gconstpointer a, gconstpointer b)
{
    const Instruction *left = a, *right = b;
    return largest_first(right->function->index, left->function->index)
               ?: largest_first(right->address, left->address);
}

static gboolean instructions_equal(gconstpointer a, gconstpointer b)
{
    return compare_instructions(a, b) == 0;
}

static bool is_in_focus(const Tally *tally, const Function *function, uint64_t address)
{
    if (tally->focus[function->index] || !source_has_inlining(tally->model, function->object))
        return tally->focus[function->index];
    const Location *location = source_locate(tally->model, function, address);
    while (location && !tally->focus[location->function->index])
        location = location->inlined_at;
    return location != NULL;
}

static void add_instruction(const Function *function, uint64_t address, const VgtCosts *costs,
                            void *data)
{
    const Tally *tally = data;
    if (costs_are_zero(costs) || !is_in_focus(tally, function, address))
        return;
    Instruction wanted = {.function = function, .address = address};
    Instruction *instruction = g_hash_table_lookup(tally->instructions, &wanted);
    if (!instruction) {
        instruction = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(tally->instructions, instruction);
    }
    instruction->self += metric_value(tally->metric, costs);
    instruction->executions += costs->of[VGT_INSTRUCTIONS];
}

static const TraceCall *call_of(const PathStep *step)
{
    return STREAM_CALL(step->image->stream, STREAM_PATH(step->image->stream, step->path)->call);
}

/* The instruction in the focus that makes the step's call, or NULL. */
static Instruction *site_of(const Tally *tally, const PathStep *step)
{
    const TraceCall *call = call_of(step);
    if (step->inlined || !call->caller)
        return NULL;
    Instruction wanted = {.function = step->image->functions[call->caller],
                          .address = STREAM_FUNCTION(step->image->stream, call->caller)->offset +
                                     call->site};
    return g_hash_table_lookup(tally->instructions, &wanted);
}

static void enter(const PathStep *step, void *data)
{
    const Tally *tally = data;
    Instruction *site = site_of(tally, step);
    if (site && site->times_on_path++ == 0)
        site->self_on_entry = tally->self_so_far[site->function->index];
    if (step->path)
        tally->self_so_far[step->image->functions[call_of(step)->callee]->index] += step->self;
}

/* A stub, or the lazy bind behind it, is not what the instruction calls. */
static bool only_leads_on(const Function *function)
{
    return function->kind == VGT_FUNCTION_PLT ||
           g_str_has_prefix(function_name(function), "_dl_runtime_resolve");
}

static void leave(const PathStep *step, void *data)
{
    const Tally *tally = data;
    Instruction *site = site_of(tally, step);
    if (!site)
        return;
    uint64_t cost = only_leads_on(step->function) ? 0 : step->inclusive + 1;
    if (!site->callee || cost > site->callee_cost) {
        site->callee = step->function;
        site->callee_cost = cost;
    }
    if (--site->times_on_path == 0) {
        site->in_calls += step->inclusive;
        site->covered += tally->self_so_far[site->function->index] - site->self_on_entry;
    }
}

/* Under recursion, a share of the instruction's own cost is already among that of its calls. */
static uint64_t inclusive_cost(const Tally *tally, const Instruction *instruction)
{
    uint64_t whole = tally->self_so_far[instruction->function->index];
    return instruction->in_calls + instruction->self -
           (whole ? scaled(instruction->self, instruction->covered, whole) : 0);
}

typedef struct {
    const Tally *tally;
    const AnnotateQuery *query;
    Document *document;
    Table *for_programs, *for_people;
    const Object *object;
    MachineCode *code;
    const Location *previous;
} Page;

static Table *add_instruction_table(Document *document, const char *key, uint64_t total)
{
    Table *table = document_add_table(document, key);
    table->whole = total;
    table->is_for_programs = key != NULL;
    table_add_column(table, "inclusive", "inclusive", COLUMN_SHARE);
    table_add_column(table, "self", "self", 0);
    table_add_column(table, "executions", NULL, 0);
    table_add_column(table, "function", NULL, COLUMN_WORDS);
    table_add_column(table, "address", "address", 0);
    table_add_column(table, "text", NULL, COLUMN_WORDS);
    table_add_column(table, "callee", NULL, COLUMN_WORDS);
    table_add_column(table, NULL, "instruction", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_CODE);
    add_line_columns(table);
    return table;
}

static void add_row(const Page *page, Table *table, const Instruction *instruction,
                    const char *text, const Location *location)
{
    const char *callee = instruction->callee ? function_name(instruction->callee) : NULL;
    table_add(table, COUNT_VALUE(inclusive_cost(page->tally, instruction)));
    table_add(table, COUNT_VALUE(instruction->self));
    table_add(table, COUNT_VALUE(instruction->executions));
    table_add(table, text_value(function_name(instruction->function)));
    table_add_printf(table, "0x%" PRIx64, instruction->address);
    table_add(table, text_value(text));
    table_add(table, text_value(callee));
    if (callee)
        table_add_printf(table, "%.*s %s", text ? (int)strcspn(text, " ") : 2, text ?: "->",
                         callee);
    else
        table_add(table, text_value(text));
    add_line(table, location);
}

static void start_function(Page *page, const Function *function)
{
    const Object *object = function->object;
    page->previous = NULL;
    page->for_people = add_instruction_table(page->document, NULL, page->for_programs->whole);
    g_autofree char *name = function_in_prose(function);
    page->for_people->title =
        g_strdup_printf("%s%s in %s:", page->tally->focus[function->index] ? "" : "Inlined into ",
                        name, object->name);
    if (object == page->object)
        return;
    page->object = object;
    g_clear_pointer(&page->code, machine_code_free);
    page->code = machine_code_open(object, page->query->maps);
    if (!page->code)
        document_remark(page->document, REMARK_NOTICE, "%s %s, so it cannot be disassembled.%s",
                        object->file,
                        object->raw_file ? "is gone or has been rebuilt" : "is in no file",
                        object->raw_file ? " --source-map=FOLDER can lead to a copy." : "");
}

/* Whether one within the query's context is hot. */
static bool is_near_hot(const Page *page, const GList *instruction)
{
    const GList *ahead = instruction, *behind = instruction;
    for (guint distance = 0; distance <= page->query->context && (ahead || behind); distance++) {
        if ((ahead && ((const Instruction *)ahead->data)->is_hot) ||
            (behind && ((const Instruction *)behind->data)->is_hot))
            return true;
        ahead = g_list_next(ahead);
        behind = g_list_previous(behind);
    }
    return false;
}

static void add_gap(Table *table)
{
    for (guint column = 0; column < table->columns->len; column++)
        table_add(
            table,
            text_value(g_strcmp0(TABLE_COLUMN(table, column)->key, "address") ? NULL : "..."));
}

/* People see all of a function only if they ask for it. */
static void add_rows(Page *page, const GList *instructions)
{
    bool was_shown = false;
    for (const GList *at = instructions; at; at = at->next) {
        const Instruction *instruction = at->data;
        if (!at->prev || ((const Instruction *)at->prev->data)->function != instruction->function)
            start_function(page, instruction->function);
        g_autofree char *text =
            page->code ? machine_code_at(page->code, instruction->address) : NULL;
        const Location *location =
            source_locate(page->tally->model, instruction->function, instruction->address);
        const Location *previous = page->previous;
        bool repeats = location && previous && location->file == previous->file &&
                       location->line == previous->line;
        bool is_shown = page->query->function || !page->query->hottest || is_near_hot(page, at);
        add_row(page, page->for_programs, instruction, text, location);
        if (is_shown)
            add_row(page, page->for_people, instruction, text, repeats ? NULL : location);
        else if (was_shown)
            add_gap(page->for_people);
        page->previous = is_shown ? location : NULL;
        was_shown = is_shown;
    }
    g_clear_pointer(&page->code, machine_code_free);
}

static int costliest_first(gconstpointer a, gconstpointer b, gpointer tally)
{
    return largest_first(inclusive_cost(tally, a), inclusive_cost(tally, b));
}

/* Marks the first `count`, unless they hardly matter beside the very first, which it returns. */
static const Instruction *mark_hottest(Tally *tally, GList *instructions, guint count)
{
    g_autoptr(GList) ranked =
        g_list_sort_with_data(g_list_copy(instructions), costliest_first, tally);
    uint64_t least = inclusive_cost(tally, ranked->data) / HOT_FRACTION;
    for (GList *at = ranked; at && count; at = at->next, count--)
        ((Instruction *)at->data)->is_hot = inclusive_cost(tally, at->data) >= least;
    return ranked->data;
}

static void conclude(const Page *page, const Instruction *leader)
{
    const Selection *selection = page->query->selection;
    g_autofree char *name = function_in_prose(leader->function);
    g_autofree char *where = selection_describe(selection);
    uint64_t total = page->for_programs->whole;
    document_remark(page->document, REMARK_FINDING,
                    "The instruction at 0x%" PRIx64 " in %s%s has %s of the %s %s%s.",
                    leader->address, name, leader->callee ? ", with what it calls," : "",
                    spell_share(inclusive_cost(page->tally, leader), total).text,
                    spell_count(total).text, selection->metric->noun, where);
    document_remark(page->document, REMARK_NOTE,
                    "Only %s are shown, at the addresses that objdump uses.",
                    page->query->function || !page->query->hottest
                        ? "instructions that ran"
                        : "the hottest instructions (all with --rows=0)");
    suggest_neighbours(page->document, selection, leader->callee ?: leader->function);
}

static GArray *flag_default_function(const Model *model, const AnnotateQuery *query)
{
    GArray *focus =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), model->symbols->functions->len);
    if (query->code) {
        g_array_index(focus, bool, query->code->index) = true;
        return focus;
    }
    g_autoptr(GArray) rows = tally_functions(model, query->selection);
    tally_sort_by_self(rows);
    if (rows->len && g_array_index(rows, TallyRow, 0).self)
        g_array_index(focus, bool, g_array_index(rows, TallyRow, 0).index) = true;
    return focus;
}

Document *analyse_annotate_instructions(const Model *model, const AnnotateQuery *query,
                                        GError **error)
{
    const Selection *selection = query->selection;
    g_autoptr(GArray) focus = query->function ? find_functions(model, query->function, error)
                                              : flag_default_function(model, query);
    if (!focus)
        return NULL;
    g_autoptr(GHashTable) set =
        g_hash_table_new_full(hash_instruction, instructions_equal, g_free, NULL);
    g_autofree uint64_t *self_so_far = g_new0(uint64_t, model->symbols->functions->len);
    Tally tally = {model, selection->metric, (const bool *)focus->data, set, self_so_far};
    instruction_walk(model, selection, add_instruction, &tally);
    if (g_hash_table_size(set) == 0) {
        g_autofree char *subject = printable_string(query->function ?: "the run");
        g_autofree char *where = selection_describe(selection);
        set_error(error, "%s has no %s%s", subject, selection->metric->noun, where);
        return NULL;
    }
    path_walk(model, selection, enter, leave, &tally);
    source_add_system_lines(model);

    g_autoptr(GList) instructions = g_list_sort(g_hash_table_get_keys(set), compare_instructions);
    Page page = {.tally = &tally,
                 .query = query,
                 .document = cost_document_new("annotate", model, selection)};
    page.for_programs =
        add_instruction_table(page.document, "instructions", selection_total(selection, model));
    const Instruction *leader = mark_hottest(&tally, instructions, query->hottest);
    add_rows(&page, instructions);
    conclude(&page, leader);
    return page.document;
}
