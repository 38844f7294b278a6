#include "analysis/signatures/roles.h"

#include "model/system_code.h"

struct Host {
    const char *ending; /* of its name; or all of it, if it does not start with a colon */
    FunctionRole role;
    bool only_calls;
};

static const Host hosts[] = {
    /* libstdc++ */
    {"::_Hash_code_base::_M_hash_code", AS_HASH, true},
    {"::_Hash_code_base::_M_hash_code_tr", AS_HASH, true},
    {"::_Hashtable_base::_M_equals", AS_EQUALITY, true},
    {"::_Hashtable_base::_M_equals_tr", AS_EQUALITY, true},
    {"::_Hashtable_base::_M_key_equals_tr", AS_EQUALITY, true},
    {"::_Hashtable_base::_M_key_equals", AS_EQUALITY, true},
    {"::_Iter_comp_iter::operator()", AS_COMPARATOR, true},
    {"::_Iter_comp_val::operator()", AS_COMPARATOR, true},
    {"::_Val_comp_iter::operator()", AS_COMPARATOR, true},
    {"::_Rb_tree::_M_lower_bound", AS_COMPARATOR, true},
    {"::_Rb_tree::_M_get_insert_unique_pos", AS_COMPARATOR, true},
    {"::_Rb_tree::_M_get_insert_equal_pos", AS_COMPARATOR, true},
    /* libc++ */
    {"::__unordered_map_hasher::operator()", AS_HASH, true},
    {"::__unordered_map_equal::operator()", AS_EQUALITY, true},
    {"::__map_value_compare::operator()", AS_COMPARATOR, true},
    /* glibc and musl, for when they are in the program's own file */
    {"msort_with_tmp", AS_COMPARATOR, false},
    {"_quicksort", AS_COMPARATOR, false},
    {"bsearch", AS_COMPARATOR, false},
    {"wrapper_cmp", AS_COMPARATOR, false},
    /* Rust, in both manglings */
    {"::sort_by::{{closure}}", AS_COMPARATOR, false},
    {"::sort_by::{closure#0}", AS_COMPARATOR, false},
    {"::sort_unstable_by::{{closure}}", AS_COMPARATOR, false},
    {"::sort_unstable_by::{closure#0}", AS_COMPARATOR, false},
};

const Host *find_host(const char *plain_name)
{
    for (const Host *host = hosts; host < hosts + G_N_ELEMENTS(hosts); host++)
        if (*host->ending == ':' ? g_str_has_suffix(plain_name, host->ending)
                                 : g_str_equal(plain_name, host->ending))
            return host;
    return NULL;
}

static bool is_standard(const GraphFunction *function)
{
    return is_standard_library_name(function->plain_names[0]);
}

void give_role(GraphFunction *function, FunctionRole role)
{
    if (!(function->roles >> role & 1) && function->known == KNOWN_NOT && !function->host &&
        function->function->kind <= VGT_FUNCTION_UNNAMED && !is_standard(function))
        function->roles |= 1U << role;
}

void give_role_of_callee(GraphFunction *caller, GraphFunction *callee)
{
    if (!caller->host)
        return;
    give_role(callee, caller->host->role);
    if (caller->host->only_calls && caller->functor != callee && callee->roles &&
        g_str_has_suffix(callee->plain_names[0], "::operator()"))
        caller->functor = caller->functor ? caller : callee;
}

void charge_arguments_to_functors(CostGraph *graph)
{
    for (guint i = 0; i < graph->nodes->len; i++) {
        Node *node = GRAPH_NODE(graph, i);
        const GraphFunction *functor = GRAPH_FUNCTION(graph, node->function)->functor;
        if (functor && !functor->declared)
            node->function = functor->index;
    }
}

const char *method_of(const GraphFunction *function)
{
    const char *name = g_strrstr(function->plain_names[0], "::");
    if (!name || name[2] == '~' || is_standard(function) ||
        strstr(function->plain_names[0], " thunk to "))
        return NULL;
    g_autofree char *opening = g_strconcat(name, "(", NULL);
    return (strstr(function_signature(function->function), opening) ?: name) + strlen("::");
}
