/* Chance seldom brings one field, the value at the edge of what the reader allows, and the command
 * that trips over it together. This finds those edges for every number, and tries every command. */
#include <unistd.h>

#include "export/fields.h"
#include "trial.h"

enum {
    SMALL_VALUES = 20, /* more than any enumeration has */
    LONGEST_CHOICE = 9,
    MAX_SECONDS = 60
};

static const uint64_t large_values[] = {
    VGT_MAX_ID - 1,    UINT32_MAX, UINT64_C(1) << 32, (UINT64_C(1) << 48) - 1,
    UINT64_C(1) << 55, INT64_MAX,  UINT64_C(1) << 63, UINT64_MAX};

typedef struct {
    const char *path;
    FILE *log;
    GRand *dice;
} Sweep;

static bool try(const Sweep *sweep, const Trial *trial)
{
    alarm(MAX_SECONDS);
    bool accepted = trial_run(trial, sweep->path, sweep->log);
    alarm(0);
    return accepted;
}

static bool has_kind(const Original *original, VgtRecordKind kind)
{
    for (guint script = 0; script < original->intact->len; script++) {
        const GArray *records = original->intact->pdata[script];
        for (guint i = 0; i < records->len; i++)
            if (g_array_index(records, VgtRecord, i).kind == kind)
                return true;
    }
    return false;
}

/* The smallest that has the kind. For an annex it is the first, which has more to show of it. */
static guint original_for(VgtRecordKind kind)
{
    guint best = 0, fewest = G_MAXUINT;
    for (guint i = 0; i < originals_count(); i++) {
        const Original *original = original_at(i);
        if (original->record_count >= fewest || !has_kind(original, kind))
            continue;
        if (vgt_record_section(kind) > VGT_SECTION_TIMELINE)
            return i;
        best = i;
        fewest = original->record_count;
    }
    return best;
}

/* The command that reads the section and least else, and so is surest to check it. */
static guint judge_of(VgtSection section)
{
    guint best = trial_command_count() - 1;
    for (guint i = 0, fewest = G_MAXUINT; command_lines[i].command; i++) {
        guint annexes = command_lines[i].annexes;
        if (section > VGT_SECTION_TIMELINE && annexes >> section & 1 &&
            (guint)__builtin_popcount(annexes) < fewest) {
            fewest = __builtin_popcount(annexes);
            best = i;
        }
    }
    return best;
}

/* A command that is about the section runs with each choice of its first group. */
static void try_all_commands(const Sweep *sweep, Trial trial, VgtSection section)
{
    guint judge = trial.command;
    for (trial.command = 0; trial.command < trial_command_count(); trial.command++) {
        guint turns = !trial_reads(&trial, section)                              ? 0
                      : trial.command == judge && section > VGT_SECTION_TIMELINE ? LONGEST_CHOICE
                                                                                 : 1;
        for (guint turn = 0; turn < turns; turn++) {
            for (guint i = 0; i < MAX_CHOICES; i++)
                trial.choices[i] = g_rand_boolean(sweep->dice) ? g_rand_int(sweep->dice) : 0;
            if (turns > 1)
                trial.choices[0] = turn;
            if (try(sweep, &trial))
                trial_note_accepted(&trial);
        }
    }
}

static uint64_t nth_value(guint n)
{
    return n < SMALL_VALUES ? n : large_values[n - SMALL_VALUES];
}

static void sweep_field(const Sweep *sweep, Trial trial, VgtSection section)
{
    enum {
        COUNT = SMALL_VALUES + G_N_ELEMENTS(large_values)
    };
    bool accepted[COUNT];
    trial.command = judge_of(section);
    for (guint n = 0; n < COUNT; n++) {
        trial.edits[0].value = nth_value(n);
        accepted[n] = try(sweep, &trial);
    }
    for (guint n = 0; n < COUNT; n++) {
        bool is_edge = n == 0 || n == COUNT - 1 || !accepted[n - 1] || !accepted[n + 1];
        trial.edits[0].value = nth_value(n);
        if (accepted[n] && (is_edge || nth_value(n) == UINT64_C(1) << 63))
            try_all_commands(sweep, trial, section);
    }
}

void trial_sweep(const char *path, FILE *log)
{
    g_autoptr(GRand) dice = g_rand_new();
    const Sweep sweep = {path, log, dice};
    for (VgtRecordKind kind = 0; kind < VGT_RECORD_KIND_COUNT; kind++) {
        Trial trial = {.edit_count = 1, .edits = {{.action = EDIT_SET_ALL, .kind = kind}}};
        trial.original = original_for(kind);
        for (const Field *field = record_fields(kind); field->name; field++, trial.edits[0].field++)
            if (field->type != FIELD_BYTES)
                sweep_field(&sweep, trial, vgt_record_section(kind));
    }
}
