/* The fuzzer of trial.h under libFuzzer, which keeps the trials that reach new code.
 * tests/slow/fuzz_viewer builds and runs it. Besides libFuzzer's options, it takes:
 *
 *     --trace=FILE      where to write the trace under test; it must exist
 *     --original=FILE   one more trace to damage
 *     --sweep           start with trial_sweep
 *     --show            print each command before it runs
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trial.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static const char *trace_path;
static FILE *command_log;

/* The stream `stderr` may be a command's. */
static void print_error(const char *text)
{
    dprintf(STDERR_FILENO, "%s", text);
}

/* GLib would raise SIGTRAP, which libFuzzer does not catch. */
static void abort_on_complaint(const char *domain G_GNUC_UNUSED, GLogLevelFlags level,
                               const char *text, gpointer data G_GNUC_UNUSED)
{
    if ((level & G_LOG_LEVEL_MASK) <= G_LOG_LEVEL_WARNING) {
        dprintf(STDERR_FILENO, "%s\n", text);
        abort();
    }
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    g_set_printerr_handler(print_error);
    g_log_set_default_handler(abort_on_complaint, NULL);
    originals_load();
    for (char **word = *words; word < *words + *count; word++) {
        if (g_str_has_prefix(*word, "--trace="))
            trace_path = strchr(*word, '=') + 1;
        else if (g_str_has_prefix(*word, "--original="))
            originals_add(strchr(*word, '=') + 1);
        else if (g_str_equal(*word, "--show"))
            command_log = stderr;
    }
    g_assert_nonnull(trace_path);
    if (g_strv_contains((const char *const *)*words, "--sweep"))
        trial_sweep(trace_path, command_log);
    return 0;
}

static Trial trial_from(const uint8_t *data, size_t size)
{
    Trial trial = {0};
    memcpy(&trial, data, MIN(size, sizeof trial));
    trial.edit_count = MIN(trial.edit_count, MAX_EDITS);
    return trial;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Trial trial = trial_from(data, size);
    if (trial_run(&trial, trace_path, command_log))
        trial_note_accepted(&trial);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    Trial trial = trial_from(data, size);
    trial_vary(&trial, dice);
    size = MIN(room, offsetof(Trial, edits) + trial.edit_count * sizeof(Edit));
    memcpy(data, &trial, size);
    return size;
}
