#include "model/steps.h"

#include <inttypes.h>
#include <string.h>

#include "trace/costs.h"
#include "trace/cursor.h"

const char *step_kind_name(VgtStepKind kind)
{
#define X(identifier, name) name,
    static const char *const names[] = {VGT_STEP_KINDS(X)};
    return names[kind];
}

const char *step_list_name(VgtStepList list)
{
    static const char *const names[] = {NULL, VGT_STEP_LISTS(X)};
#undef X
    return names[list];
}

bool step_list_is_array(VgtStepList list)
{
    return list == VGT_LIST_PREINIT_ARRAY || list == VGT_LIST_INIT_ARRAY ||
           list == VGT_LIST_FINI_ARRAY;
}

bool step_is_function(const Step *step)
{
    return step->kind == VGT_STEP_CONSTRUCTOR || step->kind == VGT_STEP_DESTRUCTOR ||
           step->kind == VGT_STEP_EXIT_HANDLER || step->kind == VGT_STEP_IFUNC;
}

bool step_is_named_by_place(const Step *step)
{
    return step->list != VGT_LIST_NONE && step->list <= VGT_LIST_FINI && step->library &&
           step->function &&
           (step->function->kind != VGT_FUNCTION_NAMED || step->offset != step->function->offset);
}

char *step_name(const Step *step)
{
    if (step_is_named_by_place(step) && step_list_is_array(step->list))
        return g_strdup_printf("%s %s[%" PRIu64 "]", step->library->name,
                               step_list_name(step->list), step->position);
    if (step_is_named_by_place(step))
        return g_strdup_printf("%s %s", step->library->name, step_list_name(step->list));
    if (step->function)
        return g_strdup(function_name(step->function));
    if (step->request && (step->kind == VGT_STEP_SEARCH || !step->library))
        return g_strdup(step->request);
    return g_strdup(step->library ? step->library->name : "[unknown]");
}

bool steps_find_first_call(const Model *model, const Image *image, const bool *functions,
                           VgtCosts *spent)
{
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, image->stream->name, VGT_SECTION_STARTUP);
    *spent = (VgtCosts){0};
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        if (record.kind == VGT_RECORD_STEP_COST)
            costs_add(spent, &record.step_cost.costs);
        if (record.kind == VGT_RECORD_LOOKUP_COST)
            costs_add(spent, &record.lookup_cost.costs);
        if (record.kind != VGT_RECORD_FIRST_CALL)
            continue;
        uint32_t index = id_map_find(&image->stream->functions.ids, record.first_call.function);
        if (index && functions[image->functions[index]->index])
            return true;
    }
    return false;
}

bool steps_find_mark(const Model *model, const Image *image, const char *name, VgtCosts *spent)
{
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, image->stream->name, VGT_SECTION_TIMELINE);
    *spent = (VgtCosts){0};
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        costs_add(spent, &record.event.elapsed);
        if (record.kind == VGT_RECORD_MARK && record.mark.name.size == strlen(name) &&
            memcmp(record.mark.name.data, name, strlen(name)) == 0)
            return true;
    }
    return false;
}
