#include "tool/observers.h"

#include "tool/phases.h"

const Observer *const observers[] = {&startup_observer, &heap_observer,    &locks_observer,
                                     &data_observer,    &regions_observer, NULL};

void observers_for_each_hook(Function *function, Addr address, void (*add)(Hook hook, void *data),
                             void *data)
{
    if (phases_watches(function, address))
        add((Hook){phases_reach, (const void *)address}, data);
    for (const Observer *const *observer = observers; *observer; observer++) {
        Hook hook = (*observer)->hook_at ? (*observer)->hook_at(function, address) : (Hook){0};
        if (hook.run)
            add(hook, data);
    }
}

Bool observers_handle_request(ThreadId tid, UWord *arguments, UWord *result)
{
    if (!threads_activate(tid))
        return False;
    for (const Observer *const *observer = observers; *observer; observer++)
        if ((*observer)->request && (*observer)->request(arguments, result))
            return True;
    return False;
}

void host_watched_entry(Function *function, uint64_t target)
{
    OBSERVERS_TELL(watched_entry, function, target);
}
