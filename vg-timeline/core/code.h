/* The program's code as the trace names it: objects, functions, and the calls between functions.
 * None of these is ever freed, since paths refer to them after the code is unmapped. */
#ifndef VGT_CORE_CODE_H
#define VGT_CORE_CODE_H

#include "core/containers.h"
#include "core/writer.h"

typedef struct {
    uint32_t id;
    WrittenMark written;
    VgtObjectKind kind;
    VgtBytes file, build_id;
    uint64_t bias;
} Object;

typedef struct {
    /* Where it lies now. Unmapping sets `mapped_bytes` to 0, which outdates every cached call. */
    uint64_t address, mapped_bytes;
    uint32_t id;
    WrittenMark written;
    /* A PLT or a lazy-binding resolver: what it jumps to takes its place on the stack. */
    bool forwards;
    /* Indirect calls and jumps to it are reported to host_watched_entry. */
    bool watched;
    VgtFunctionKind kind;
    Object *object;
    uint64_t offset, size;
    VgtBytes name, aliases; /* as in a FUNCTION record */
} Function;

typedef struct Call Call;

#define NO_TARGET UINT64_C(0x8badc0de8badc0de) /* not an address on amd64 */

/* An instruction that can leave its function. */
typedef struct {
    /* `last_target` leads to `last_call` without a look at its callee; else it is NO_TARGET. */
    uint64_t last_target;
    Call *last_call;
    uint64_t return_address; /* 0 unless it is a call with more of its function after it */
    Function *function;      /* NULL for the site of all VGT_CALL_ENTRY calls */
    uint64_t start;
    uint32_t id;
    VgtCallKind kind;
} Site;

struct Call {
    struct Path *last_from, *last_to; /* the step that it last made in the tree of paths */
    uint64_t return_address;          /* its site's */
    /* If the callee forwards: what last took its place, and by a jump to where, or NO_TARGET. */
    Call *last_forward;
    uint64_t forward_target;
    Function *callee;
    Site *site;
    uint32_t id;
    WrittenMark written;
    uint16_t depth_on_chain; /* belongs to paths.c */
};

/* Provided by the host. Never NULL. */
Function *host_function_at(uint64_t address);

/* A copy that is never freed. */
VgtBytes bytes_copy(VgtBytes bytes);

/* Each copies its model, with the bytes that it points to, and gives the copy an id. */
Object *code_add_object(Object model);
Function *code_add_function(Function model);

static inline bool function_holds(const Function *function, uint64_t address)
{
    return address - function->address < function->mapped_bytes;
}

/* Whether `name` is its symbol or one of its aliases. */
bool function_is_named(const Function *function, const char *name);

/* How far into the function an address lies. For generated code that is the address itself. */
static inline uint64_t function_start_of(const Function *function, uint64_t address)
{
    return address - function->object->bias - function->offset;
}

Site *code_site(Function *function, uint64_t address, unsigned length, VgtCallKind kind);
Call *code_call(Site *site, Function *callee);
Call *code_call_by_id(uint32_t id);
/* The call that starts a thread, handler or coroutine in `callee`. */
Call *code_entry(Function *callee);
/* The entry to a function without code: a signal's, the coroutines' or the path limit's. */
Call *code_marker(VgtFunctionKind kind, unsigned signal);

Call *code_call_to(Site *site, uint64_t target);

/* `target`, if a transfer to it may be remembered until code_forget_targets; else NO_TARGET. */
static inline uint64_t function_lasting_target(const Function *function, uint64_t target)
{
    return function->kind == VGT_FUNCTION_GENERATED || function->watched ? NO_TARGET : target;
}

/* Call when a file's code is unmapped. */
void code_forget_targets(void);

/* Each makes sure that the stream has the definition, and returns its id. */
uint32_t code_define_object(Object *object);
uint32_t code_define_function(Function *function);
uint32_t code_define_call(Call *call);

#endif
