#include "tool/observers.h"

#include "tool/ir.h"

const Observer *const observers[] = {&startup_observer, &heap_observer,    &locks_observer,
                                     &data_observer,    &regions_observer, NULL};

void observers_add_hooks(IRSB *block, Function *function, Addr address)
{
    for (const Observer *const *observer = observers; *observer; observer++) {
        Hook hook = (*observer)->hook_at ? (*observer)->hook_at(function, address) : (Hook){0};
        if (hook.run)
            IR_CALL(block, NULL, hook.run, mkIRExprVec_1(ir_pointer(hook.data)));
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
