/* A quick run of the fuzzer of trial.h, without guidance and the same every time.
 *
 *     tests/fuzz/viewer [TRIALS [SEED]]
 *
 * A finding leaves its trace behind.
 */
#include <unistd.h>

#include "trial.h"

enum {
    DEFAULT_TRIALS = 500,
    TRIALS_PER_WALK = 20
};

/* Damage that goes unnoticed stays, so that later trials test it too. Returns how many did. */
static guint walk(Trial trial, GRand *dice, const char *path)
{
    g_assert_true(trial_run(&trial, path, NULL));
    guint accepted = 0;
    for (int step = 0; step < TRIALS_PER_WALK; step++) {
        Trial next = trial;
        trial_vary(&next, dice);
        if (trial_run(&next, path, NULL)) {
            trial_note_accepted(&next);
            trial = next;
            accepted++;
        }
    }
    return accepted;
}

int main(int argc, char **argv)
{
    guint64 wanted = argc > 1 ? g_ascii_strtoull(argv[1], NULL, 10) : DEFAULT_TRIALS;
    g_autoptr(GRand) dice =
        g_rand_new_with_seed(argc > 2 ? g_ascii_strtoull(argv[2], NULL, 10) : 1);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    originals_load();
    g_autofree char *path = scratch_file_new();
    printf("the trace under test is %s\n", path);

    guint64 trials = 0, accepted = 0;
    for (guint turn = 0; trials < wanted; turn++, trials += TRIALS_PER_WALK)
        accepted +=
            walk((Trial){.original = (turn + turn / trial_command_count()) % originals_count(),
                         .command = turn % trial_command_count()},
                 dice, path);
    printf("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " traces opened\n", accepted, trials);
    unlink(path);
    /* A run in which most are refused has not tested the views. */
    return accepted < trials / 4;
}
