/* Waterfalls: for each stage of each image, a row for each library with the steps done for it. */
#include "analysis/startup/startup.h"

#include "model/steps.h"
#include "page/documents.h"
#include "page/sections.h"
#include "trace/costs.h"

enum {
    SHOWN_ROWS = 8
};

typedef struct {
    VgtCosts costs;
    json_t *steps; /* NULL if it has none in this stage */
} WaterfallRow;

static json_t *row_to_json(const char *name, bool is_unused, const WaterfallRow *row)
{
    const uint64_t *cost = row->costs.of;
    return json_pack("{s:s,s:b,s:I,s:I,s:I,s:o}", "name", name, "isUnused", is_unused,
                     "instructions", (json_int_t)cost[VGT_INSTRUCTIONS], "pages",
                     (json_int_t)cost[VGT_PAGES], "syscalls", (json_int_t)cost[VGT_SYSCALLS],
                     "steps", row->steps ? row->steps : json_array());
}

static void add_step(WaterfallRow *row, const Step *step, Stage stage)
{
    costs_add(&row->costs, &step->self_in[stage]);
    if (step->stage != stage && costs_are_zero(&step->self_in[stage]))
        return;
    g_autofree char *name = step_name(step);
    json_t *json = row_to_json(name, false, &(WaterfallRow){.costs = step->self_in[stage]});
    json_object_set_new(json, "kind", json_string(step_kind_name(step->kind)));
    json_object_set_new(json, "span",
                        json_pack("[II]", (json_int_t)step->start, (json_int_t)step->end));
    if (!row->steps)
        row->steps = json_array();
    json_array_append_new(row->steps, json);
}

/* Moves `time` from the stage's start to its end. NULL if the stage has no step. */
static json_t *stage_to_json(const Steps *steps, Stage stage, uint64_t *time)
{
    static const char *const titles[STAGE_COUNT] = {"Start-up", "Main", "Exit"};
    guint libraries = steps->libraries->len;
    g_autofree WaterfallRow *rows = g_new0(WaterfallRow, libraries + 1);
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        add_step(&rows[step->library ? step->library->index : libraries], step, stage);
    }
    for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++)
        costs_add(&rows[libraries].costs, &steps->rest[stage][phase]);

    uint64_t from = *time;
    json_t *list = json_array();
    for (guint i = 0; i <= libraries; i++) {
        const Library *library = i < libraries ? steps->libraries->pdata[i] : NULL;
        *time += rows[i].costs.of[VGT_INSTRUCTIONS];
        if (rows[i].steps || (!library && json_array_size(list)))
            json_array_append_new(list, row_to_json(library ? library->name : "(the rest)",
                                                    library && !library->used, &rows[i]));
    }
    if (!json_array_size(list)) {
        json_decref(list);
        return NULL;
    }
    return json_pack("{s:s,s:i,s:s,s:I,s:I,s:o}", "stage", titles[stage], "process",
                     steps->image->process->number, "command", steps->image->command, "from",
                     (json_int_t)from, "to", (json_int_t)*time, "rows", list);
}

bool write_startup(const PageRequest *request, FILE *out, GError **error)
{
    const Model *model = request->run.model;
    json_auto_t *waterfalls = json_array();
    for (guint i = 0; i < model->images->len; i++) {
        g_autoptr(Steps) steps = steps_load(model, model->images->pdata[i], NULL, error);
        if (!steps)
            return false;
        uint64_t time = 0;
        for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
            json_t *waterfall = stage_to_json(steps, stage, &time);
            if (waterfall)
                json_array_append_new(waterfalls, waterfall);
        }
    }
    Selection everything = selection_of_everything();
    StartupQuery query = {.selection = &everything, .kinds = ALL_STEP_KINDS, .rows = SHOWN_ROWS};
    g_autoptr(Document) document = analyse_startup(model, &query, error);
    if (!document)
        return false;
    part_write(&(PagePart){0}, "startup",
               json_pack("{s:o,s:O}", "analysis", document_to_json(document, request->run.name),
                         "waterfalls", waterfalls),
               out);
    return true;
}
