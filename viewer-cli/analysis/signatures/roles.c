#include "analysis/signatures/roles.h"

FunctionRole role_of_callees(const char *plain_name)
{
    static const struct {
        const char *ending;
        FunctionRole role;
    } hosts[] = {
        /* libstdc++ */
        {"::_Hash_code_base::_M_hash_code", AS_HASH},
        {"::_Hashtable_base::_M_equals", AS_EQUALITY},
        {"::_Hashtable_base::_M_key_equals", AS_EQUALITY},
        {"::_Iter_comp_iter::operator()", AS_COMPARATOR},
        {"::_Iter_comp_val::operator()", AS_COMPARATOR},
        {"::_Val_comp_iter::operator()", AS_COMPARATOR},
        {"::_Rb_tree::_M_lower_bound", AS_COMPARATOR},
        {"::_Rb_tree::_M_get_insert_unique_pos", AS_COMPARATOR},
        {"::_Rb_tree::_M_get_insert_equal_pos", AS_COMPARATOR},
        /* libc++ */
        {"::__unordered_map_hasher::operator()", AS_HASH},
        {"::__unordered_map_equal::operator()", AS_EQUALITY},
        {"::__map_value_compare::operator()", AS_COMPARATOR},
        /* glibc and musl, for when they are in the program's own file */
        {"msort_with_tmp", AS_COMPARATOR},
        {"_quicksort", AS_COMPARATOR},
        {"wrapper_cmp", AS_COMPARATOR},
        /* Rust, in both manglings */
        {"::sort_by::{{closure}}", AS_COMPARATOR},
        {"::sort_by::{closure#0}", AS_COMPARATOR},
        {"::sort_unstable_by::{{closure}}", AS_COMPARATOR},
        {"::sort_unstable_by::{closure#0}", AS_COMPARATOR},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++)
        if (*hosts[i].ending == ':' ? g_str_has_suffix(plain_name, hosts[i].ending)
                                    : g_str_equal(plain_name, hosts[i].ending))
            return hosts[i].role;
    return AS_COUNT;
}

static bool is_standard(const GraphFunction *function)
{
    static const char *const scopes[] = {
        "std::", "__gnu_cxx::", "__cxxabiv1::", "core::", "alloc::"};
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        if (g_str_has_prefix(function->plain_names[0], scopes[i]))
            return true;
    return false;
}

void give_role(GraphFunction *function, FunctionRole role)
{
    if (role != AS_COUNT && !(function->roles >> role & 1) && function->known == KNOWN_NOT &&
        function->host_of == AS_COUNT && function->function->kind <= VGT_FUNCTION_UNNAMED &&
        !is_standard(function))
        function->roles |= 1U << role;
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
