#include "model/source.h"

const Location *source_locate(const Model *model G_GNUC_UNUSED,
                              const Function *function G_GNUC_UNUSED,
                              uint64_t address G_GNUC_UNUSED)
{
    return NULL;
}

const Location *source_definition(const Model *model G_GNUC_UNUSED,
                                  const Function *function G_GNUC_UNUSED)
{
    return NULL;
}

void source_add_system_lines(const Model *model G_GNUC_UNUSED)
{
}
