#include "analysis/sound_run.h"

#include <signal.h>

#include "analysis/common.h"
#include "model/names.h"

/* Any other signal may be how a parent tells its child to stop. */
static bool is_crash(uint64_t signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS || signal == SIGXCPU ||
           signal == SIGXFSZ;
}

bool check_run_is_sound(const Model *model, const char *run, GError **error)
{
    if (!model->complete)
        return set_error(error, "%s is cut short", run);
    for (guint i = 0; i < model->processes->len; i++) {
        const Process *process = model->processes->pdata[i];
        const VgtRecord *end = &process_last_image(process)->stream->end;
        if (process->ending == ENDING_KILLED && (i == 0 || is_crash(end->exit.signal)))
            return set_error(error, "%s%s crashed: it was killed by %s",
                             i ? "a child process of " : "", run, signal_name(end->exit.signal));
        if (process->ending == ENDING_UNTRACED && i == 0)
            return set_error(error, "%s went on untraced: %s", run,
                             untraced_reason(end->exec.kind));
    }
    return true;
}
