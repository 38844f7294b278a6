/* The closure against a search by brute force, name patterns, and damaged ELF files. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "analysis/signatures/closure.h"
#include "analysis/signatures/from_elf.h"
#include "analysis/signatures/views.h"
#include "rules/library_file.h"
#include "viewer_check.h"

enum {
    GRAPHS = 300,
    MOST_FUNCTIONS = 14,
    MOST_CALLS = 4,
    THRESHOLD = 5,
    MUTANTS = 150,
    MOST_DAMAGES = 40
};

static const Function *function_named(const CostGraph *graph, const char *symbol)
{
    return symbols_add_inlined(graph->symbols, graph->symbols->no_object, symbol);
}

/* Function and node 0 are the allocator. Each call has its own site. */
static CostGraph *random_graph(const Rules *rules, GRand *random)
{
    CostGraph *graph = cost_graph_new(rules, EDGES_SET_ASIDE);
    graph->is_static = true;
    guint count = g_rand_int_range(random, 2, MOST_FUNCTIONS);
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("f%u", i);
        cost_graph_function(graph, function_named(graph, name), NULL, "");
        cost_graph_add_node(graph, (Node){.function = i, .own = {i == 0}});
        Edge edges[MOST_CALLS];
        guint calls = i ? g_rand_int_range(random, 0, MOST_CALLS + 1) : 0;
        for (guint call = 0; call < calls; call++)
            edges[call] =
                (Edge){i * MOST_CALLS + call, NULL,
                       g_rand_int_range(random, 0, 3) ? g_rand_int_range(random, 0, count) : 0,
                       g_rand_int_range(random, 0, 6) ? 0 : EDGE_FAILING};
        cost_graph_set_edges(graph, i, edges, calls);
    }
    return graph;
}

static guint sites_beneath(const CostGraph *graph, guint index, bool *seen)
{
    if (seen[index])
        return 0;
    seen[index] = true;
    const Node *node = GRAPH_NODE(graph, index);
    guint sites = 0;
    for (guint i = 0; i < node->edge_count; i++) {
        const Edge *edge = GRAPH_EDGE(graph, node->first_edge + i);
        if (!edge->facts)
            sites += edge->callee ? sites_beneath(graph, edge->callee, seen) : 1;
    }
    return sites;
}

TEST(sites_are_those_that_a_search_finds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Rules) rules = rules_new();
    for (int round = 0; round < GRAPHS; round++) {
        g_autoptr(CostGraph) graph = random_graph(rules, random);
        g_autoptr(Closure) closure = closure_new(
            graph, (ClosureQuery){.set_aside = EDGES_SET_ASIDE, .most_sites = THRESHOLD});
        for (guint i = 1; i < graph->functions->len; i++) {
            guint sites = sites_beneath(graph, i, (bool[MOST_FUNCTIONS]){0});
            assert_int_equal(closure->amounts[i].sites, MIN(sites, THRESHOLD));
            assert_true(closure->amounts[i].count >= sites);
            assert_int_equal(closure->amounts[i].count > 0, sites > 0);
        }
    }
}

TEST(counts_double_until_they_saturate_however_deep_the_calls)
{
    enum {
        DEPTH = 50000
    };
    g_autoptr(Rules) rules = rules_new();
    g_autoptr(CostGraph) graph = cost_graph_new(rules, 0);
    graph->is_static = true;
    cost_graph_function(graph, function_named(graph, "f"), NULL, "");
    for (guint i = 0; i <= DEPTH; i++) {
        cost_graph_add_node(graph, (Node){.own = {i == DEPTH}});
        Edge twice[] = {{2 * i, NULL, i + 1, 0}, {2 * i + 1, NULL, i + 1, 0}};
        cost_graph_set_edges(graph, i, twice, i < DEPTH ? G_N_ELEMENTS(twice) : 0);
    }
    g_autoptr(Closure) closure = closure_new(graph, (ClosureQuery){.most_sites = THRESHOLD});
    assert_int_equal(closure->counts[DEPTH - 20], 1 << 20);
    assert_int_equal(closure->counts[0], MAX_STATIC_COUNT);
}

TEST(patterns_match_names_as_people_write_them)
{
    static const char method[] = "_ZNK2ns3BoxIiE3getEi";     /* ns::Box<int>::get(int) const */
    static const char table[] = "_ZN5TableI7KeyHashE3putEv"; /* Table<KeyHash>::put() */
    static const char rust[] =
        "_ZN45_$LT$app..Key$u20$as$u20$core..hash..Hash$GT$4hash17h0123456789abcdefE";
    static const struct {
        const char *pattern, *symbol;
        bool matches;
    } cases[] = {
        {"get", method, true},
        {"Box::get", method, true},
        {"ns::Box<int>::get", method, true},
        {"ns::Box<...>::get", method, true},
        {"Box::get(int) const", method, true},
        {"ns::*", method, true},
        {method, method, true},
        {"et", method, false},
        {"Box<long>::get", method, false},
        {"Box::get(long)*", method, false},
        {"*KeyHash*", table, false},
        {"Table<KeyHash>::*", table, true},
        {"Key::hash", rust, true},
        {"* as core::hash::Hash>::hash", rust, true},
        {"operator==", "_ZeqIiEbRK1AIT_ES4_", true},
        {"operator<", "_ZltIiEbRK1AIT_ES4_", true},
        {"operator<", "_ZlsIiEbRK1AIT_ES4_", false},
        {"name", "_Z4nameB5cxx11v", true},
    };
    g_autoptr(Rules) rules = rules_new();
    g_autoptr(CostGraph) graph = cost_graph_new(rules, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Pattern) pattern = pattern_new(cases[i].pattern);
        const Function *function = function_named(graph, cases[i].symbol);
        g_auto(GStrv) plain = plain_names(function);
        if (pattern_matches(pattern, function, plain) != cases[i].matches)
            fail_msg("'%s' and %s", cases[i].pattern, function_signature(function));
    }
}

/* Returns whether the file was taken for a program. */
static bool analyse_file(const char *path, const Rules *rules)
{
    g_autoptr(CostGraph) graph = cost_graph_new(rules, EDGES_SET_ASIDE);
    g_autoptr(GPtrArray) no_traces = g_ptr_array_new();
    if (!cost_graph_add_elf(graph, path, no_traces, NULL))
        return false;
    document_free(analyse_check(graph, 0));
    document_free(analyse_signatures(graph, &(SignaturesQuery){.class = CLASS_COUNT}, NULL));
    return true;
}

TEST(damaged_files_are_analysed_or_refused)
{
    g_autoptr(Rules) rules = rules_new();
    rules_add(rules, "*")->highest = CLASS_LOW;
    static const char *const skipped[] = {"libc.so.6", "libstdc++.so.6", "libgcc_s.so.1",
                                          "libm.so.6"};
    for (size_t i = 0; i < G_N_ELEMENTS(skipped); i++)
        g_ptr_array_add(rules->libraries, described_library_new(skipped[i], NULL));
    static const char *const probes[] = {"tests/probes/bin/rules/classes_O2",
                                         "tests/probes/bin/rules/functors_bare"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    guint taken = 0;
    for (int mutant = 0; mutant < MUTANTS; mutant++) {
        g_autofree char *bytes = NULL;
        size_t size;
        assert_true(
            g_file_get_contents(probes[mutant % G_N_ELEMENTS(probes)], &bytes, &size, NULL));
        for (int damages = g_rand_int_range(random, 1, MOST_DAMAGES); damages; damages--)
            bytes[g_rand_int_range(random, 0, size)] = (char)g_rand_int(random);
        assert_true(
            g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        taken += analyse_file(path, rules);
    }
    g_unlink(path);
    assert_true(taken > MUTANTS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sites_are_those_that_a_search_finds),
        cmocka_unit_test(counts_double_until_they_saturate_however_deep_the_calls),
        cmocka_unit_test(patterns_match_names_as_people_write_them),
        cmocka_unit_test(damaged_files_are_analysed_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
