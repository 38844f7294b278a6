#include "analysis/diff/linked_libc.h"

#include "model/programs.h"
#include "model/source.h"

static bool starts_libc(const Function *function)
{
    return !g_strcmp0(function->symbol, "__libc_start_main") ||
           !g_strcmp0(function->symbol, "__libc_start_call_main");
}

static bool is_surely_own(const Model *model, const Function *function)
{
    return !g_strcmp0(function->symbol, "main") || source_definition(model, function);
}

LinkedLibc *find_linked_libcs(const Model *model)
{
    const GPtrArray *functions = model->symbols->functions;
    Selection everything = selection_of_everything();
    g_autofree bool *is_program = find_programs(model, &everything);
    LinkedLibc *libcs = g_new0(LinkedLibc, model->symbols->objects->len);
    for (guint i = 0; i < model->symbols->objects->len; i++)
        libcs[i] = (LinkedLibc){false, UINT64_MAX};

    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        LinkedLibc *libc = &libcs[function->object->index];
        if (is_program[function->object->index] && starts_libc(function))
            *libc = (LinkedLibc){true, MIN(libc->start, function->offset)};
    }
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        LinkedLibc *libc = &libcs[function->object->index];
        if (function->offset >= libc->start && is_surely_own(model, function))
            libc->start = UINT64_MAX;
    }
    return libcs;
}
