#include "model/entry_points.h"

#include <string.h>

#include "format/entry_points.h"

Role symbol_role(const char *symbol)
{
    const VgtEntryPoint *entry =
        vgt_entry_point((VgtBytes){(const uint8_t *)symbol, strcspn(symbol, "@")});
    if (!entry)
        return ROLE_NONE;
    if (vgt_takes_lock(entry))
        return ROLE_LOCKS;
    return entry->action == VGT_FREES ? ROLE_FREES : ROLE_ALLOCATES;
}

Role function_role(const Function *function)
{
    return function->symbol ? symbol_role(function->symbol) : ROLE_NONE;
}

static bool is_rust_entry(const Function *function)
{
    return function && function->symbol && strstr(function->symbol, "__rust_") &&
           function_role(function) == ROLE_ALLOCATES;
}

bool image_has_own_rust_allocator(const Image *image)
{
    bool is_used = false;
    for (guint i = 1; !is_used && i <= image->stream->functions.ids.count; i++)
        is_used = is_rust_entry(image->functions[i]);
    for (guint i = 1; is_used && i <= image->stream->calls.ids.count; i++) {
        const TraceCall *call = STREAM_CALL(image->stream, i);
        if (is_rust_entry(image->functions[call->caller]) &&
            function_role(image->functions[call->callee]) == ROLE_ALLOCATES)
            return false;
    }
    return is_used;
}

bool own_rust_allocator_hides(const Model *model, const Metric *metric)
{
    for (guint i = 0; metric_uses(metric, ALLOCATION_METRICS) && i < model->images->len; i++)
        if (image_has_own_rust_allocator(model->images->pdata[i]))
            return true;
    return false;
}
