#include <string.h>

#include "trial.h"

enum {
    FEW_RECORDS = 500,
    POOL_EDITS = 1 << 14,
    MOST_POOLED_AT_ONCE = 12
};

/* Edits that the reader let through. Most fields have nothing to do with each other, so a trial
 * with many of these tests them all at the price of one. */
static Edit pool[POOL_EDITS];
static guint pooled;

/* From 0 to `sides` - 1. */
static guint roll(GRand *dice, guint sides)
{
    return g_rand_int_range(dice, 0, (gint32)sides);
}

static uint64_t odd_number(GRand *dice)
{
    uint64_t power = UINT64_C(1) << roll(dice, 64), small = roll(dice, 4);
    if (roll(dice, 3) == 0)
        return roll(dice, 1 + roll(dice, 20));
    const uint64_t values[] = {0,
                               1,
                               roll(dice, 64),
                               roll(dice, 500),
                               power,
                               power,
                               power - 1,
                               -power,
                               -(small + 1),
                               VGT_MAX_ID,
                               UINT32_MAX,
                               UINT64_C(1) << 32,
                               g_rand_int(dice),
                               UINT64_C(1) << 55,
                               INT64_MAX,
                               UINT64_C(1) << 63,
                               UINT64_MAX};
    return values[roll(dice, G_N_ELEMENTS(values))];
}

static EditAction any_action(GRand *dice)
{
    static const guint weights[] = {
#define X(identifier, weight) weight,
        EDIT_ACTIONS(X)
#undef X
    };
    for (;;) {
        EditAction action = roll(dice, EDIT_ACTION_COUNT);
        if (roll(dice, weights[EDIT_SET]) < weights[action])
            return action;
    }
}

static VgtSection section_of(const Edit *edit)
{
    return vgt_record_section(edit->kind % VGT_RECORD_KIND_COUNT);
}

/* Every command reads the profile and the timeline, so its own annexes deserve more of its turns.
 */
static bool is_worth_trying(const Trial *trial, const Edit *edit, GRand *dice)
{
    VgtSection section = section_of(edit);
    guint odds = !trial_reads(trial, section) ? 30 : section <= VGT_SECTION_TIMELINE ? 3 : 1;
    return roll(dice, odds) == 0;
}

static Edit new_edit(const Trial *trial, GRand *dice)
{
    Edit edit = {.action = any_action(dice),
                 .field = g_rand_int(dice),
                 .metric = roll(dice, 2) ? VGT_INSTRUCTIONS : g_rand_int(dice),
                 .record = roll(dice, 4) ? g_rand_int(dice) : 0,
                 .other = g_rand_int(dice),
                 .value = odd_number(dice)};
    do
        edit.kind = roll(dice, VGT_RECORD_KIND_COUNT);
    while (!is_worth_trying(trial, &edit, dice));
    return edit;
}

static void remove_edit(Trial *trial, guint index)
{
    trial->edit_count--;
    memmove(&trial->edits[index], &trial->edits[index + 1],
            (trial->edit_count - index) * sizeof(Edit));
}

static void append_edit(Trial *trial, Edit edit, GRand *dice)
{
    if (trial->edit_count == MAX_EDITS)
        remove_edit(trial, roll(dice, MAX_EDITS));
    trial->edits[trial->edit_count++] = edit;
}

static void append_pooled_edits(Trial *trial, GRand *dice)
{
    for (guint left = 1 + roll(dice, MOST_POOLED_AT_ONCE); pooled && left > 0;) {
        const Edit *edit = &pool[roll(dice, MIN(pooled, POOL_EDITS))];
        if (is_worth_trying(trial, edit, dice)) {
            append_edit(trial, *edit, dice);
            left--;
        }
    }
}

/* Another field of the same record, or another value or record for the same field. */
static void append_neighbour(Trial *trial, GRand *dice)
{
    Edit edit = trial->edits[roll(dice, trial->edit_count)], fresh = new_edit(trial, dice);
    edit.value = fresh.value;
    edit.action = roll(dice, 2) ? edit.action : fresh.action;
    edit.field = roll(dice, 2) ? edit.field : fresh.field;
    edit.record = roll(dice, 3) ? edit.record : fresh.record;
    append_edit(trial, edit, dice);
}

static void vary_command(Trial *trial, GRand *dice)
{
    if (roll(dice, 2))
        trial->command = roll(dice, trial_command_count());
    for (guint i = 0; i < MAX_CHOICES; i++)
        trial->choices[i] = roll(dice, 3) ? g_rand_int(dice) : 0;
}

/* One with ten times the records comes up a tenth as often, so that each gets the same time. */
static guint any_original(GRand *dice)
{
    for (;;) {
        guint index = roll(dice, originals_count());
        if (roll(dice, original_at(index)->record_count) < FEW_RECORDS)
            return index;
    }
}

/* The cheaper forms come up more often. */
static void vary_trace(Trial *trial, GRand *dice)
{
    trial->original = any_original(dice);
    trial->partner =
        roll(dice, 3) ? roll(dice, 2) : any_original(dice) + originals_count() - trial->original;
    trial->form = roll(dice, 1 + roll(dice, FORM_COUNT));
    trial->records_per_chunk = g_rand_int(dice);
}

void trial_vary(Trial *trial, GRand *dice)
{
    /* If the reader refuses the trial, the newest edit is the likeliest reason. */
    if (trial->edit_count && roll(dice, 3) == 0)
        remove_edit(trial, roll(dice, 2) ? trial->edit_count - 1U : roll(dice, trial->edit_count));
    if (roll(dice, 4) == 0)
        vary_command(trial, dice);
    if (roll(dice, 16) == 0)
        vary_trace(trial, dice);
    guint way = roll(dice, 8);
    if (way < 2)
        append_pooled_edits(trial, dice);
    else if (way < 4 && trial->edit_count)
        append_neighbour(trial, dice);
    else if (way < 7)
        append_edit(trial, new_edit(trial, dice), dice);
    else
        vary_command(trial, dice);
}

void trial_note_accepted(const Trial *trial)
{
    if (!trial->edit_count)
        return;
    const Edit *newest = &trial->edits[trial->edit_count - 1];
    for (guint i = 0; i < MIN(pooled, POOL_EDITS); i++)
        if (pool[i].value == newest->value && memcmp(&pool[i], newest, sizeof *newest) == 0)
            return;
    if (trial_reads(trial, section_of(newest)))
        pool[pooled++ % POOL_EDITS] = *newest;
}
