#include "model/steps.h"

#include <inttypes.h>
#include <string.h>

#include "model/source.h"
#include "model/stack.h"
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

static bool is_called_within(const Image *image, uint32_t call, const bool *functions)
{
    for (const Location *site = source_of_call(image, call); site; site = site->inlined_at)
        if (functions[site->function->index])
            return true;
    return false;
}

/* The caller frees the flags. */
static bool *with_private_callees(const Model *model, const Image *image, const bool *functions)
{
    guint count = model->symbols->functions->len;
    bool *flags = g_memdup2(functions, count);
    g_autofree bool *has_other_callers = g_new0(bool, count);
    for (guint i = 1; i <= image->stream->calls.ids.count; i++) {
        guint callee = image->functions[STREAM_CALL(image->stream, i)->callee]->index;
        has_other_callers[callee] |= !is_called_within(image, i, functions);
        flags[callee] = functions[callee] || !has_other_callers[callee];
    }
    return flags;
}

bool steps_find_first_sign(const Model *model, const Image *image, const bool *functions,
                           VgtCosts *spent)
{
    g_autofree bool *flags = with_private_callees(model, image, functions);
    bool is_called = steps_find_first_call(model, image, flags, spent);
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, image->stream->name, VGT_SECTION_TIMELINE);
    VgtCosts time = {0};
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        costs_add(&time, &record.event.elapsed);
        if (is_called && time.of[VGT_INSTRUCTIONS] >= spent->of[VGT_INSTRUCTIONS])
            break;
        if (image_path_has_function(image, record.event.path, functions)) {
            *spent = time;
            return true;
        }
    }
    return is_called;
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
