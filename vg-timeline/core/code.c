#include "core/code.h"

#include "core/elf_file.h"

enum {
    RECENT_TARGETS = 1 << 13
};

static Pool objects, functions, sites, calls;
static Table sites_by_place, calls_by_ends, markers;
/* For sites with many targets, such as an interpreter's. */
static Call *recent_targets[RECENT_TARGETS];

VgtBytes bytes_copy(VgtBytes bytes)
{
    if (bytes.size)
        bytes.data = __builtin_memcpy(host_alloc(bytes.size), bytes.data, bytes.size);
    return bytes;
}

Object *code_add_object(Object model)
{
    Object *object = pool_add(&objects, sizeof *object);
    *object = model;
    object->id = objects.last_id;
    object->file = bytes_copy(model.file);
    object->build_id = bytes_copy(model.build_id);
    return object;
}

Function *code_add_function(Function model)
{
    Function *function = pool_add(&functions, sizeof *function);
    *function = model;
    function->id = functions.last_id;
    function->forwards = model.kind == VGT_FUNCTION_PLT;
    function->name = bytes_copy(model.name);
    function->aliases = bytes_copy(model.aliases);
    return function;
}

bool function_is_named(const Function *function, const char *name)
{
    if (bytes_equal_text(function->name, name))
        return true;
    VgtBytes aliases = function->aliases;
    for (size_t start = 0, end = 0; end < aliases.size; end++)
        if (!aliases.data[end]) {
            if (bytes_equal_text((VgtBytes){aliases.data + start, end - start}, name))
                return true;
            start = end + 1;
        }
    return false;
}

Site *code_site(Function *function, uint64_t address, unsigned length, VgtCallKind kind)
{
    uint64_t start = function_start_of(function, address);
    /* Rewritten code can put a different instruction at the same place. */
    uint64_t key = function->kind == VGT_FUNCTION_GENERATED
                       ? ~(address << 8 | length << 2 | kind)
                       : pair_key(function->id << 2 | kind, (uint32_t)start);
    Site *site = table_find(&sites_by_place, key);
    if (site)
        return site;
    site = pool_add(&sites, sizeof *site);
    *site = (Site){.last_target = NO_TARGET,
                   .function = function,
                   .start = start,
                   .id = sites.last_id,
                   .kind = kind};
    if (kind == VGT_CALL_PLAIN && function_holds(function, address + length))
        site->return_address = address + length;
    table_add(&sites_by_place, key, site);
    return site;
}

Call *code_call(Site *site, Function *callee)
{
    uint64_t key = pair_key(site->id, callee->id);
    Call *call = table_find(&calls_by_ends, key);
    if (call)
        return call;
    call = pool_add(&calls, sizeof *call);
    *call = (Call){.return_address = site->return_address,
                   .forward_target = NO_TARGET,
                   .callee = callee,
                   .site = site,
                   .id = calls.last_id};
    table_add(&calls_by_ends, key, call);
    return call;
}

Call *code_call_by_id(uint32_t id)
{
    return pool_at(&calls, id, sizeof(Call));
}

Call *code_entry(Function *callee)
{
    static Site nowhere = {.kind = VGT_CALL_ENTRY};
    return code_call(&nowhere, callee);
}

Call *code_marker(VgtFunctionKind kind, unsigned signal)
{
    Call *marker = table_find(&markers, pair_key(kind, signal));
    if (!marker) {
        marker = code_entry(code_add_function((Function){.kind = kind, .offset = signal}));
        table_add(&markers, pair_key(kind, signal), marker);
    }
    return marker;
}

static Call *look_up_target(Site *site, uint64_t target)
{
    Call **recent = &recent_targets[hash_key(target + ((uint64_t)site->id << 32)) % RECENT_TARGETS];
    if (!*recent || (*recent)->site != site || !function_holds((*recent)->callee, target))
        *recent = code_call(site, host_function_at(target));
    return *recent;
}

Call *code_call_to(Site *site, uint64_t target)
{
    if (!site->last_call || !function_holds(site->last_call->callee, target))
        site->last_call = look_up_target(site, target);
    site->last_target = function_lasting_target(site->last_call->callee, target);
    return site->last_call;
}

void code_forget_targets(void)
{
    for (uint32_t id = 1; id <= sites.last_id; id++)
        ((Site *)pool_at(&sites, id, sizeof(Site)))->last_target = NO_TARGET;
    for (uint32_t id = 1; id <= calls.last_id; id++)
        code_call_by_id(id)->forward_target = NO_TARGET;
}

uint32_t code_define_object(Object *object)
{
    if (writer_claim(&object->written))
        writer_put(&(VgtRecord){.kind = VGT_RECORD_OBJECT,
                                .object = {.id = object->id,
                                           .kind = object->kind,
                                           .file = object->file,
                                           .build_id = object->build_id,
                                           .bias = object->bias}});
    return object->id;
}

uint32_t code_define_function(Function *function)
{
    if (writer_claim(&function->written))
        writer_put(&(VgtRecord){
            .kind = VGT_RECORD_FUNCTION,
            .function = {.id = function->id,
                         .kind = function->kind,
                         .object = function->object ? code_define_object(function->object) : 0,
                         .offset = function->offset,
                         .size = function->size,
                         .name = function->name,
                         .aliases = function->aliases}});
    return function->id;
}

uint32_t code_define_call(Call *call)
{
    if (writer_claim(&call->written)) {
        const Site *site = call->site;
        uint32_t caller = site->function ? code_define_function(site->function) : 0;
        writer_put(&(VgtRecord){.kind = VGT_RECORD_CALL,
                                .call = {.id = call->id,
                                         .kind = site->kind,
                                         .caller = caller,
                                         .site = site->start,
                                         .callee = code_define_function(call->callee)}});
    }
    return call->id;
}
