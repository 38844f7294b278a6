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
