/* Random startup sections, some of which make no sense. Each is refused, or adds up. */
#include "analysis/startup/startup.h"
#include "trace/costs.h"
#include "viewer_check.h"

enum {
    ROUNDS = 600,
    RECORDS = 40,
    PHASE_INSTRUCTIONS = 1000,
    SLIP_RARITY = 300
};

typedef struct {
    GRand *random;
    Script *script;
    uint64_t paths[VGT_PHASE_COUNT], steps, libraries;
    GArray *open; /* ids of steps, the innermost last */
} Maker;

static uint64_t below(const Maker *maker, uint64_t limit)
{
    return g_rand_int_range(maker->random, 0, (gint32)limit);
}

/* Now and then, anything else. */
static uint64_t usually(const Maker *maker, uint64_t value)
{
    return below(maker, SLIP_RARITY) ? value : UINT64_MAX >> below(maker, 64);
}

static uint64_t current_step(const Maker *maker)
{
    guint depth = maker->open->len;
    return usually(maker, depth ? g_array_index(maker->open, uint64_t, depth - 1) : 0);
}

static uint64_t any_path(const Maker *maker)
{
    return usually(maker, maker->paths[below(maker, VGT_PHASE_COUNT)]);
}

static uint64_t any_library(const Maker *maker)
{
    return usually(maker, below(maker, maker->libraries + 1));
}

static VgtBytes any_name(const Maker *maker)
{
    const VgtBytes names[] = {BYTES(""), BYTES("/bin/demo"), BYTES("demo\0a\0"), BYTES("a"),
                              BYTES("\033[2J\xff")};
    return names[below(maker, G_N_ELEMENTS(names))];
}

static VgtRecord any_step(Maker *maker)
{
    uint64_t kind = below(maker, VGT_STEP_KIND_COUNT);
    VgtRecord record =
        RECORD(STEP, step, .parent = current_step(maker),
               .kind = usually(maker, kind == VGT_STEP_LOOKUP ? VGT_STEP_RELOCATION : kind),
               .path = any_path(maker), .library = any_library(maker),
               .function = usually(maker, below(maker, 2)), .start = usually(maker, 0),
               .list = usually(maker, below(maker, VGT_LIST_COUNT)), .position = usually(maker, 0),
               .request = any_name(maker), .registration = below(maker, 2) ? any_path(maker) : 0);
    maker->steps++;
    g_array_append_val(maker->open, maker->steps);
    return record;
}

static VgtRecord any_record(Maker *maker)
{
    VgtCosts costs = {.of[VGT_INSTRUCTIONS] = usually(maker, below(maker, PHASE_INSTRUCTIONS))};
    uint64_t step = current_step(maker);
    switch (below(maker, maker->open->len ? 5 : 3)) {
    case 0:
        return RECORD(LIBRARY, library, .id = usually(maker, ++maker->libraries),
                      .kind = usually(maker, below(maker, VGT_OBJECT_GENERATED)),
                      .file = any_name(maker), .soname = any_name(maker), .needs = any_name(maker));
    case 1:
        return any_step(maker);
    case 2:
        return RECORD(STEP_COST, step_cost, step, costs);
    case 3:
        return RECORD(LOOKUP_COST, lookup_cost, step, usually(maker, 1), costs);
    default:
        g_array_set_size(maker->open, maker->open->len - 1);
        return RECORD(STEP_END, step_end, .step = step, .library = any_library(maker));
    }
}

static Model *any_model(GRand *random)
{
    GPtrArray *run = run_new();
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    Maker maker = {.random = random,
                   .script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0),
                   .open = open};
    for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++) {
        maker.paths[phase] = script_call(maker.script, script_root(maker.script, 1, phase), "work");
        script_spend(maker.script, maker.paths[phase], PHASE_INSTRUCTIONS, 1);
    }
    for (int i = 0; i < RECORDS; i++)
        script_put(maker.script, any_record(&maker));
    script_exit(maker.script, maker.paths[VGT_PHASE_EXIT]);
    return load_run(run);
}

static void assert_adds_up(const Steps *steps)
{
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        VgtCosts sum = {0};
        for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++)
            costs_add(&sum, &steps->rest[stage][phase]);
        for (guint i = 0; i < steps->steps->len; i++)
            costs_add(&sum, &((const Step *)steps->steps->pdata[i])->self_in[stage]);
        assert_int_equal(sum.of[VGT_INSTRUCTIONS],
                         PHASE_INSTRUCTIONS * (stage == STAGE_STARTUP ? 2 : 1));
    }
}

static void assert_shows(const Model *model, bool lists_steps)
{
    Selection selection = selection_of_everything();
    StartupQuery query = {
        .selection = &selection, .lists_steps = lists_steps, .kinds = ALL_STEP_KINDS};
    Renderer *renderers[] = {render_text, render_json};
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++) {
        g_autofree char *text =
            render_to_string(analyse_startup(model, &query, NULL), renderers[i], 80);
        assert_true(g_utf8_validate(text, -1, NULL));
        assert_null(strchr(text, '\033'));
    }
}

TEST(a_section_is_refused_or_adds_up)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(Model) model = any_model(random);
        g_autoptr(GError) error = NULL;
        g_autoptr(Steps) steps = steps_load(model, model->images->pdata[0], NULL, &error);
        if (steps) {
            assert_adds_up(steps);
            assert_shows(model, round % 2);
        } else {
            assert_contains(error->message, "corrupt");
            refused++;
        }
    }
    assert_in_range(refused, ROUNDS / 10, ROUNDS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_section_is_refused_or_adds_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
