/* Which symbols are entry points, and what the viewer makes of heap records, sound or not. */
#include "analysis/heap/heap.h"
#include "model/entry_points.h"
#include "viewer_check.h"

TEST(symbols_have_their_roles)
{
    static const struct {
        const char *symbol;
        Role role;
    } rows[] = {{"malloc@GLIBC_2.2.5", ROLE_ALLOCATES},
                {"_rjem_sdallocx", ROLE_FREES},
                {"_ZnamSt11align_val_tRKSt9nothrow_t", ROLE_ALLOCATES},
                {"_RNvCs1Y7DaGC1cwg_7___rustc14___rust_realloc", ROLE_ALLOCATES},
                {"__rdl_dealloc.llvm.123", ROLE_FREES},
                {"pthread_rwlock_trywrlock", ROLE_LOCKS},
                {"pthread_mutex_unlock", ROLE_NONE},
                {"_ZnwmPv", ROLE_NONE},
                {"_ZdlPvS_", ROLE_NONE},
                {"_Znwm.cold", ROLE_NONE},
                {"mi_zalloc_aligned.constprop.0", ROLE_NONE},
                {"malloc_trim", ROLE_NONE},
                {"__rust_alloc_error_handler", ROLE_NONE},
                {"_RNvCs", ROLE_NONE},
                {"", ROLE_NONE}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_int_equal(symbol_role(rows[i].symbol), rows[i].role);
}

/* 700 bytes at time 10, and then one more record. NULL if the view refuses that. */
static char *show_with(VgtRecord last)
{
    GPtrArray *run = run_new();
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    uint64_t caller = script_call(script, script_root(script, 1, VGT_PHASE_MAIN), "main");
    uint64_t path = script_call(script, caller, "malloc");
    script_event(script, caller, RECORD(PHASE, phase, 0));
    script_spend(script, path, 100, 1);
    script_put(script, RECORD(ACCOUNT, account, 1, VGT_MEMORY_ALLOCATED, path));
    script_put(script, RECORD(BALANCE, balance, 1, 700, 1));
    script_put(script, RECORD(SNAPSHOT, snapshot, VGT_LEDGER_HEAP, 10, VGT_PHASE_MAIN));
    script_put(script, last);
    script_exit(script, caller);
    g_autoptr(Model) model = load_run(run);
    Selection selection = selection_of_everything();
    HeapQuery query = {.selection = &selection, .parts = HEAP_OVERVIEW};
    Document *document = analyse_heap(model, &query, NULL);
    return document ? render_to_string(document, render_text, 200) : NULL;
}

TEST(a_balance_counts_only_from_a_snapshot)
{
    g_autofree char *text = show_with(RECORD(BALANCE, balance, 1, 900, 1));
    assert_contains(text, "peaked at 700 bytes in 1 block, after 10 instructions");
}

TEST(bad_records_are_refused)
{
    const VgtRecord records[] = {
        RECORD(ACCOUNT, account, 1, VGT_MEMORY_ALLOCATED, 0),
        RECORD(ACCOUNT, account, 2, VGT_MEMORY_KIND_COUNT, 0),
        RECORD(ACCOUNT, account, 2, VGT_MEMORY_ALLOCATED, 999),
        RECORD(BALANCE, balance, 2, 1, 1),
        RECORD(BALANCE, balance, 1, UINT64_MAX, 1),
        RECORD(SNAPSHOT, snapshot, VGT_LEDGER_COUNT, 10, VGT_PHASE_MAIN),
        RECORD(SNAPSHOT, snapshot, VGT_LEDGER_HEAP, 9, VGT_PHASE_MAIN),
        RECORD(SNAPSHOT, snapshot, VGT_LEDGER_HEAP, 10, VGT_PHASE_COUNT),
        RECORD(TURNOVER, turnover, .account = 2),
        RECORD(STACK_DEPTH, stack_depth, 999, 1),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
        assert_null(show_with(records[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_have_their_roles),
                                       cmocka_unit_test(a_balance_counts_only_from_a_snapshot),
                                       cmocka_unit_test(bad_records_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
