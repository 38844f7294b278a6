#include "analysis/signatures/cost_graph.h"

#include <inttypes.h>

#include "analysis/find_function.h"
#include "analysis/signatures/roles.h"
#include "model/demangle.h"
#include "model/locations.h"
#include "rules/library_file.h"

static void free_function(gpointer data)
{
    g_strfreev(((GraphFunction *)data)->plain_names);
    g_free(data);
}

CostGraph *cost_graph_new(const Rules *rules, unsigned set_aside)
{
    CostGraph *graph = g_new(CostGraph, 1);
    *graph = (CostGraph){.rules = rules,
                         .set_aside = set_aside,
                         .functions = g_ptr_array_new_with_free_func(free_function),
                         .nodes = g_array_new(FALSE, FALSE, sizeof(Node)),
                         .edges = g_array_new(FALSE, FALSE, sizeof(Edge)),
                         .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .used_overrides = g_new0(bool, rules->overrides->len),
                         .notices = g_ptr_array_new_with_free_func(g_free),
                         .symbols = symbols_new(),
                         .models = g_ptr_array_new(),
                         .locations = locations_new(),
                         .exports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return graph;
}

void cost_graph_free(CostGraph *graph)
{
    if (!graph)
        return;
    g_ptr_array_unref(graph->functions);
    g_array_unref(graph->nodes);
    g_array_unref(graph->edges);
    g_hash_table_unref(graph->by_key);
    g_free(graph->used_overrides);
    g_ptr_array_unref(graph->notices);
    g_ptr_array_unref(graph->models);
    locations_free(graph->locations);
    symbols_free(graph->symbols);
    described_library_free(graph->library);
    g_hash_table_unref(graph->exports);
    g_free(graph);
}

static void apply_library(const CostGraph *graph, GraphFunction *added, const char *library_name)
{
    const Function *function = added->function;
    const DescribedLibrary *library = find_described_library(graph->rules->libraries, library_name);
    if (!library || !function->symbol || added->known == KNOWN_ALLOCATES)
        return;
    const DescribedFunction *entry = g_hash_table_lookup(library->entries, function->symbol);
    for (char **alias = function->aliases; alias && *alias && !entry; alias++)
        entry = g_hash_table_lookup(library->entries, *alias);
    if (entry) {
        added->declared = (1U << DIMENSION_COUNT) - 1;
        memcpy(added->declarations, entry->of, sizeof entry->of);
    }
}

static void apply_override(const CostGraph *graph, GraphFunction *added, const Override *override)
{
    bool is_whole = true;
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++) {
        Class class = override->classes[dimension];
        is_whole &= class != CLASS_COUNT;
        if (class == CLASS_COUNT)
            continue;
        guint sites =
            class == CLASS_HIGH ? graph->rules->thresholds[dimension] : class != CLASS_LOW;
        added->declared |= 1U << dimension;
        added->declarations[dimension] = (Amount){sites, sites, false};
    }
    if (is_whole) {
        added->declared |= 1U << DIMENSION_UNKNOWN;
        added->declarations[DIMENSION_UNKNOWN] = (Amount){0};
    }
}

static GraphFunction *new_function(CostGraph *graph, const Function *function,
                                   const char *library_name)
{
    guint index = graph->functions->len;
    GraphFunction *added = g_new(GraphFunction, 1);
    *added = (GraphFunction){.index = index,
                             .function = function,
                             .plain_names = plain_names(function),
                             .known = known_function(function->symbol),
                             .cycle = index,
                             .family = index};
    added->host = find_host(added->plain_names[0]);
    g_ptr_array_add(graph->functions, added);
    apply_library(graph, added, library_name);
    for (guint i = 0; i < graph->rules->overrides->len; i++) {
        const Override *override = graph->rules->overrides->pdata[i];
        if (pattern_matches(override->pattern, function, added->plain_names)) {
            apply_override(graph, added, override);
            graph->used_overrides[i] = true;
        }
    }
    return added;
}

static bool has_code(const Function *function)
{
    return function->inlining != INLINED_ALWAYS;
}

GraphFunction *cost_graph_function(CostGraph *graph, const Function *function,
                                   const Location *definition, const char *library_name)
{
    const char *symbol = function->symbol ?: function->name;
    const char *suffix = function->symbol ? symbol_clone_suffix(symbol) : strchr(symbol, '\0');
    g_autofree char *base = g_strndup(symbol, suffix - symbol);
    /* The lambdas of one function may all have one name. */
    guint line = definition && strchr(base, '{') ? definition->line : 0;
    g_autofree char *key = g_strdup_printf("%s\n%s\n%u", function->object->file, base, line);
    GraphFunction *found = g_hash_table_lookup(graph->by_key, key);
    if (found && !*suffix && has_code(function)) {
        const Function *first = found->function;
        if (!has_code(first)) {
            found->function = function;
        } else if (first->offset != function->offset &&
                   g_strcmp0(first->object->build_id, function->object->build_id) == 0) {
            /* Static functions of different source files may share a name. */
            g_autofree char *shared = key;
            key = g_strdup_printf("%s\n%" PRIx64, shared, function->offset);
            found = g_hash_table_lookup(graph->by_key, key);
        }
    }
    if (!found) {
        found = new_function(
            graph, *suffix ? symbols_add_inlined(graph->symbols, function->object, base) : function,
            library_name);
        g_hash_table_insert(graph->by_key, g_steal_pointer(&key), found);
    }
    found->definition = found->definition ?: definition;
    return found;
}

guint cost_graph_add_node(CostGraph *graph, Node node)
{
    const GraphFunction *function = GRAPH_FUNCTION(graph, node.function);
    for (Dimension dimension = 0; function->declared && dimension < DIMENSION_COUNT; dimension++)
        if (function->declared >> dimension & 1 &&
            !g_uint64_checked_mul(&node.own[dimension], function->declarations[dimension].count,
                                  MAX(node.calls, 1)))
            node.own[dimension] = G_MAXUINT64;
    return g_array_append_val(graph->nodes, node)->len - 1;
}

void cost_graph_set_edges(CostGraph *graph, guint node, const Edge *edges, guint count)
{
    GRAPH_NODE(graph, node)->first_edge = graph->edges->len;
    GRAPH_NODE(graph, node)->edge_count = count;
    g_array_append_vals(graph->edges, edges, count);
}

unsigned facts_of_call_to(Known known)
{
    return is_allocator(known)    ? EDGE_TO_ALLOCATOR
           : is_one_time(known)   ? EDGE_ONCE
           : known == KNOWN_FAILS ? EDGE_FAILING
                                  : 0;
}

static guint *link_of(const CostGraph *graph, GroupKind kind, guint index)
{
    GraphFunction *function = GRAPH_FUNCTION(graph, index);
    return kind == GROUP_CYCLE ? &function->cycle : &function->family;
}

guint cost_graph_group(const CostGraph *graph, GroupKind kind, guint function)
{
    for (guint *link; *(link = link_of(graph, kind, function)) != function; function = *link)
        *link = *link_of(graph, kind, *link);
    return function;
}

void cost_graph_join(CostGraph *graph, GroupKind kind, guint one, guint other)
{
    guint a = cost_graph_group(graph, kind, one), b = cost_graph_group(graph, kind, other);
    *link_of(graph, kind, MAX(a, b)) = MIN(a, b);
}

static GArray *find_matches(const CostGraph *graph, const Pattern *pattern)
{
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < graph->functions->len; i++) {
        const GraphFunction *function = GRAPH_FUNCTION(graph, i);
        if (function->is_subject &&
            pattern_matches(pattern, function->function, function->plain_names))
            g_array_append_val(matches, i);
    }
    return matches;
}

static void blame_pattern(const CostGraph *graph, const Pattern *pattern, GError **error)
{
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    for (guint i = 0; i < graph->functions->len; i++)
        if (GRAPH_FUNCTION(graph, i)->is_subject)
            g_ptr_array_add(subjects, (gpointer)GRAPH_FUNCTION(graph, i)->function);
    g_autoptr(GString) bare = g_string_new(pattern_text(pattern));
    g_string_replace(bare, "*", "", 0);
    g_autofree char *near = near_names(subjects, bare->str);
    set_error(error, "'%s' matches no function %s; %s%s", pattern_text(pattern),
              graph->is_static ? "in the file" : "that ran",
              *near ? "near names: " : "an inlined function has its name only in a build with -g",
              near);
}

GArray *cost_graph_find(const CostGraph *graph, const Pattern *pattern, GError **error)
{
    g_autoptr(GArray) matches = find_matches(graph, pattern);
    if (matches->len)
        return g_steal_pointer(&matches);
    g_autoptr(Pattern) scope = pattern_for_members(pattern);
    g_autoptr(GArray) members = find_matches(graph, scope);
    if (members->len)
        return g_steal_pointer(&members);
    blame_pattern(graph, pattern, error);
    return NULL;
}
