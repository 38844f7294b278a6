#include "repeat/inputs.h"

#include "tool/timeline.h"

void inputs_note(VgtInputKind kind)
{
    /* A forked child has paths of its own, so it notes everything afresh. */
    static Table noted;
    uint64_t key = pair_key(kind, spending.current->id);
    if (table_find(&noted, key))
        return;
    table_add(&noted, key, spending.current);
    timeline_add(&(VgtRecord){.kind = VGT_RECORD_INPUT, .input.kind = kind}, spending.current);
}
