#include "analysis/signatures/from_elf.h"

#include "analysis/signatures/elf_names.h"
#include "analysis/signatures/observed_calls.h"
#include "analysis/signatures/roles.h"
#include "analysis/signatures/vtables.h"
#include "code/fate.h"
#include "code/sites.h"
#include "model/printable.h"
#include "rules/library_file.h"

typedef struct {
    guint from;
    Edge edge;
} NewEdge;

typedef struct {
    CostGraph *graph;
    Program *program;
    ElfNames *names;
    ObservedCalls *observed;
    GHashTable *nodes; /* a Routine to its node's index */
    GQueue unread;     /* Routines */
    guint syscall_node, unknown_node;
    uint64_t last_site;
    /* Of the routine that is being read. */
    GHashTable *copies; /* an InlinedCopy to its node's index */
    GArray *new_edges;
} Builder;

static GraphFunction *function_at(const Builder *builder, guint node)
{
    return GRAPH_FUNCTION(builder->graph, GRAPH_NODE(builder->graph, node)->function);
}

static bool has_code_to_read(const Routine *routine)
{
    return routine->binary && !routine->is_chosen &&
           (routine->known == KNOWN_NOT || routine->known > KNOWN_RETURNS_ARGUMENT);
}

static bool is_missing(const Routine *routine)
{
    return !routine->binary && !routine->entry &&
           (routine->known == KNOWN_NOT || routine->known >= KNOWN_LEAVES);
}

static guint node_of(Builder *builder, Routine *routine)
{
    gpointer found;
    if (g_hash_table_lookup_extended(builder->nodes, routine, NULL, &found))
        return GPOINTER_TO_UINT(found);
    Node node = {.function = elf_names_routine(builder->names, routine)->index,
                 .own = {[DIMENSION_ALLOCS] = routine->known == KNOWN_ALLOCATES,
                         [DIMENSION_LOCKS] = routine->known == KNOWN_LOCKS,
                         [DIMENSION_SYSCALLS] = routine->known == KNOWN_MAKES_SYSCALL,
                         [DIMENSION_UNKNOWN] = is_missing(routine)}};
    guint index = cost_graph_add_node(builder->graph, node);
    g_hash_table_insert(builder->nodes, routine, GUINT_TO_POINTER(index));
    if (has_code_to_read(routine))
        g_queue_push_tail(&builder->unread, routine);
    return index;
}

static void add_edge(Builder *builder, guint from, Edge edge)
{
    g_array_append_vals(builder->new_edges, &(NewEdge){from, edge}, 1);
    give_role_of_callee(function_at(builder, from), function_at(builder, edge.callee));
}

/* Recurses no deeper than DEBUG_MAX_INLINE_DEPTH. */
static guint node_of_copy(Builder *builder, const InlinedCopy *copy, guint real)
{
    gpointer found;
    if (!copy)
        return real;
    if (g_hash_table_lookup_extended(builder->copies, copy, NULL, &found))
        return GPOINTER_TO_UINT(found);
    guint outer = node_of_copy(builder, copy->site->copy, real);
    guint index = cost_graph_add_node(
        builder->graph, (Node){.function = elf_names_inlined(builder->names, copy)->index});
    g_hash_table_insert(builder->copies, (gpointer)copy, GUINT_TO_POINTER(index));
    add_edge(builder, outer, (Edge){++builder->last_site, copy->site, index, EDGE_WITHIN});
    return index;
}

static void add_call(Builder *builder, guint from, Edge edge, Routine *callee)
{
    edge.callee = callee ? node_of(builder, callee) : builder->unknown_node;
    edge.facts |= callee ? facts_of_call_to(callee->known) : EDGE_WITHIN;
    add_edge(builder, from, edge);
}

static void add_callback(Builder *builder, guint from, Edge edge, const Site *site)
{
    Known known = site->callee->known;
    guint node = node_of(builder, site->callback);
    if (known == KNOWN_RUNS_ARGUMENT_ONCE)
        edge.facts |= EDGE_ONCE;
    else
        give_role(function_at(builder, node),
                  takes_comparator(known) ? AS_COMPARATOR : AS_SIGNAL_HANDLER);
    edge.facts &= ~EDGE_RETURNED;
    if (known == KNOWN_RUNS_ARGUMENT_ONCE || takes_comparator(known))
        add_call(builder, from, edge, site->callback);
}

static void add_site(Builder *builder, const Binary *binary, guint real, const Site *site)
{
    const Location *location = elf_names_locate(builder->names, binary, site->address);
    guint from = node_of_copy(builder, location ? location->copy : NULL, real);
    Edge edge = {++builder->last_site, location, builder->syscall_node,
                 site->facts | (site->guard.start ? EDGE_ONCE : 0)};
    if (site->is_syscall) {
        edge.facts |= EDGE_WITHIN;
        add_edge(builder, from, edge);
        return;
    }
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    if (!site->callee || is_missing(site->callee))
        observed_calls_find(builder->observed, binary, site->address, callees);
    if (!callees->len)
        g_ptr_array_add(callees, site->callee);
    for (guint i = 0; i < callees->len; i++)
        add_call(builder, from, edge, callees->pdata[i]);
    if (site->callee && site->callback)
        add_callback(builder, from, edge, site);
}

static int by_caller(gconstpointer left, gconstpointer right)
{
    return largest_first(((const NewEdge *)right)->from, ((const NewEdge *)left)->from);
}

static void store_new_edges(Builder *builder)
{
    g_array_sort(builder->new_edges, by_caller);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (guint i = 0; i < builder->new_edges->len; i++) {
        const NewEdge *added = &g_array_index(builder->new_edges, NewEdge, i);
        g_array_append_val(edges, added->edge);
        if (i + 1 == builder->new_edges->len || added[1].from != added->from) {
            cost_graph_set_edges(builder->graph, added->from, (Edge *)edges->data, edges->len);
            g_array_set_size(edges, 0);
        }
    }
    g_array_set_size(builder->new_edges, 0);
    g_hash_table_remove_all(builder->copies);
}

static void read_routine(Builder *builder, Routine *routine)
{
    guint real = node_of(builder, routine);
    g_autoptr(Body) body = body_new(builder->program, routine);
    g_autoptr(GArray) sites = find_sites(body, false);
    for (guint i = 0; i < sites->len; i++) {
        Site *site = &g_array_index(sites, Site, i);
        site->facts |= site_returns_result(body, site) ? VGT_SITE_RETURNED : 0;
        add_site(builder, routine->binary, real, site);
    }
    /* An inlined function that calls nothing must still be there for rules to find. */
    if (function_at(builder, real)->is_subject)
        for (guint i = 0; i + 1 < body->count; i++) {
            const Location *location =
                elf_names_locate(builder->names, routine->binary, body->steps[i].code.address);
            node_of_copy(builder, location ? location->copy : NULL, real);
        }
    store_new_edges(builder);
}

/* Also marks the ifuncs, so it comes before any code is read. */
static void add_exports(Builder *builder, const Binary *binary)
{
    CostGraph *graph = builder->graph;
    VgtBytes id = elf_build_id(binary->functions);
    g_autofree char *build_id = id.size ? hexadecimal(id.data, id.size) : NULL;
    described_library_free(graph->library);
    graph->library = described_library_new(binary_name(binary), build_id);
    g_hash_table_remove_all(graph->exports);
    g_autoptr(GList) symbols =
        g_list_sort(g_hash_table_get_keys(binary->exports), (GCompareFunc)g_strcmp0);
    for (const GList *symbol = symbols; symbol; symbol = symbol->next) {
        Routine *routine =
            program_routine_of(builder->program, binary, (Pointer){.symbol = symbol->data});
        if (!routine)
            continue;
        GraphFunction *function = elf_names_routine(builder->names, routine);
        function->fails = routine_fate(builder->program, routine) == FATE_FAILS;
        g_hash_table_insert(graph->exports, g_strdup(symbol->data), function);
    }
}

static guint add_label(const Builder *builder, const char *label, Dimension dimension)
{
    Node node = {.function = elf_names_label(builder->names, label)->index};
    node.own[dimension] = 1;
    return cost_graph_add_node(builder->graph, node);
}

static void add_notices(const Builder *builder, const Binary *binary)
{
    GPtrArray *notices = builder->graph->notices;
    g_autofree char *name = printable_string(binary_name(binary));
    for (guint i = 0; i < builder->program->missing->len; i++) {
        g_autofree char *library = printable_string(builder->program->missing->pdata[i]);
        g_ptr_array_add(notices,
                        g_strdup_printf("%s was not found, so calls into it are unknown. Set "
                                        "LD_LIBRARY_PATH, or give its signatures with "
                                        "--signatures.",
                                        library));
    }
    if (!elf_names_have_lines(builder->names, binary))
        g_ptr_array_add(notices,
                        g_strdup_printf("%s has no debug information, so inlined functions "
                                        "count as part of their callers.",
                                        name));
}

/* Without symbols or libraries, nothing tells the allocator and the locks from other code. Go has
 * its own of both. */
static bool hides_entry_points(const Binary *binary)
{
    return elf_mentions_symbol(binary->functions, "runtime.mallocgc") ||
           (!binary->needed->len && !binary->separate_symbols &&
            elf_is_stripped(binary->functions) && !g_hash_table_size(binary->exports));
}

static void mark_unseen(const Builder *builder, const GPtrArray *routines)
{
    for (guint i = 0; i < routines->len; i++)
        elf_names_routine(builder->names, routines->pdata[i])->unseen =
            1 << VGT_ALLOCS | 1 << VGT_LOCKS;
}

static void build(Builder *builder, const Binary *binary)
{
    builder->syscall_node = add_label(builder, "[syscall]", DIMENSION_SYSCALLS);
    builder->unknown_node = add_label(builder, "[indirect call]", DIMENSION_UNKNOWN);
    builder->last_site = builder->graph->edges->len;
    add_exports(builder, binary);
    g_autoptr(GPtrArray) routines = program_routines_in(builder->program, binary);
    for (guint i = 0; i < routines->len; i++)
        node_of(builder, routines->pdata[i]);
    while (builder->unread.length)
        read_routine(builder, g_queue_pop_head(&builder->unread));
    join_virtual_methods(builder->graph, builder->names, builder->program, binary);
    if (hides_entry_points(binary))
        mark_unseen(builder, routines);
    add_notices(builder, binary);
}

bool cost_graph_add_elf(CostGraph *graph, const char *path, const GPtrArray *models, GError **error)
{
    Binary *binary =
        binary_new(debug_file_open(path, NULL, DEBUG_SEARCH_SYSTEM), path, BINARY_WHOLE);
    if (!binary)
        return set_error(error, "this is no linked program or shared library for amd64");
    g_autoptr(Program) program = program_new(binary);
    if (!binary->code->len)
        return set_error(error, "the file has no sections of code; it may be damaged, or hold only "
                                "debug information");
    program_add_needed(program, graph->rules->libraries);
    g_autoptr(ObservedCalls) observed =
        observed_calls_new(program, models, graph->rules->libraries, error);
    if (!observed)
        return false;
    g_autoptr(ElfNames) names = elf_names_new(graph, binary);
    g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL),
                          copies = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) new_edges = g_array_new(FALSE, FALSE, sizeof(NewEdge));
    graph->is_static = true;
    build(&(Builder){graph, program, names, observed, nodes, .copies = copies,
                     .new_edges = new_edges},
          binary);
    return true;
}
