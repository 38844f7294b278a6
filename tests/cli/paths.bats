#!/usr/bin/env bats
# Call paths, through everything that is not a plain call and return.
load helpers

# assert_calls FUNCTION COUNT
assert_calls() {
    assert_equal "$(view top .calls --function="$1")" "$2" "calls of $1"
}

assert_inclusive_within_total() {
    assert_equal "$(view top '.total as $total | .functions | map(select(.inclusive > $total))')" []
}

assert_longjmp_paths() {
    assert_only_path 'main;outer;middle;inner;before_jump' 100000
    assert_only_path 'main;after_jump' 200000
}

@test "longjmp" {
    probe unwind_longjmp
    assert_longjmp_paths
}

@test "longjmp with musl" {
    need_probe unwind_longjmp_musl
    probe unwind_longjmp_musl
    assert_longjmp_paths
}

@test "exceptions: throw, clean-up, rethrow and catch" {
    probe unwind_throw
    assert_only_path 'main;relay;guarded;thrower;before_throw' 100000
    assert_only_path 'main;relay;guarded;Guard::~Guard;in_cleanup' 100000
    assert_only_path 'main;relay;in_rethrow' 100000
    assert_only_path 'main;in_catch' 100000
}

@test "a million tail calls, call/pop and push/ret" {
    probe tail_calls
    assert_equal "$(total instructions)" 3000016
    assert_equal "$(folded | sort)" "_start 8
_start;get_pc 3
_start;last 1
_start;ping 1500000
_start;ping;pong 1500000
_start;push_ret 4"
    for function in get_pc push_ret last; do
        assert_calls "$function" 1
    done
}

@test "tail calls and cold parts at -O2" {
    assert_contains "$(nm "$PROBES/optimized")" split.cold
    probe optimized
    assert_only_path 'main;forward;relay;tail_target' 100000
    assert_only_path 'main;through_pointer;pointer_target' 200000
    assert_cost in_cold 150000
    assert_equal "$(paths_to in_cold | grep -v ';main;split;')" ""
    assert_only_path 'main;split;after_cold' 400000
    assert_only_path 'main;afterwards' 500000
}

@test "lazy binding is beside the callee, and only in the first call" {
    probe plt_lazy
    assert_cost 'main;first_call;plugin_a' 1000
    assert_cost 'main;later_calls;plugin_a' 9000
    assert_cost plugin_a 10000
    assert_between "$(inclusive_cost first_call)" 1200 10000
    assert_between "$(inclusive_cost later_calls)" 9000 9100
}

@test "direct recursion, a million deep" {
    probe recursion_deep direct
    assert_only_path 'down;bottom' 1000
    assert_only_path 'run;afterwards' 2000
    assert_between "$(folded | grep -c ';down')" 2 10
    assert_calls down 1000000
    assert_inclusive_within_total
}

@test "mutual recursion, a million deep" {
    probe recursion_deep mutual
    assert_only_path 'odd;bottom' 1000
    assert_only_path 'run;afterwards' 2000
    assert_between "$(folded | grep -c ';even')" 3 10
    assert_calls even 500000
    assert_calls odd 500000
    assert_inclusive_within_total
}

@test "797,161 distinct call chains keep exact totals" {
    probe path_explosion
    assert_equal "$(cat stdout)" "797161 rules, 531441 tokens"
    assert_cost token 5314410
    assert_calls token 531441
}

@test "--max-paths is visible, and changes no function's cost" {
    by_function() {
        folded | awk '{ cost = $NF; sub(/ [0-9]+$/, ""); sub(/.*;/, ""); sum[$0] += cost }
            END { for (name in sum) print name, sum[name] }' | sort
    }
    record -- "$PROBES/path_explosion" 8
    assert_equal "$(inclusive_cost '[path limit]')" 0
    uncapped=$(by_function)
    paths=$(folded | wc -l)

    record --max-paths=1000 -- "$PROBES/path_explosion" 8
    assert_equal "$(by_function)" "$uncapped"
    assert_between "$(inclusive_cost '[path limit]')" 1 "$(total instructions)"
    assert_between "$(folded | wc -l)" 1 $((paths - 1))
    assert_contains "$("$VGT" report "$TRACE")" --max-paths
}

assert_dynamic_frames() {
    need_probe "$1"
    probe "$1"
    assert_only_path 'main;with_alloca;in_alloca' 5000
    assert_only_path 'main;with_arrays;in_array' 20000
    assert_only_path 'main;with_arrays;after_arrays' 15000
    assert_only_path 'main;with_alignment;in_aligned' 20000
    assert_only_path 'main;afterwards' 25000
    assert_equal "$(inclusive_cost '[coroutine]')" 0
}

@test "alloca and variable-length arrays, GCC" {
    assert_dynamic_frames dynamic_frames
    assert_dynamic_frames dynamic_frames_O2
}

@test "alloca and variable-length arrays, Clang" {
    assert_dynamic_frames dynamic_frames_clang
    assert_dynamic_frames dynamic_frames_clang_O2
}

@test "two libraries in turn at one address keep their names" {
    probe dl_reuse
    assert_equal "$(cat stdout)" "same address"
    assert_only_path 'run_plugin;plugin_a' 1000
    assert_only_path 'run_plugin;plugin_b' 3000
    assert_equal "$(view top '.functions | map(select(.function | test("^plugin_")) | .object)')" \
        '["libplugin_b.so","libplugin_a.so"]'
}

@test "generated code, rewritten in place" {
    probe jit
    assert_cost 'main;run_first;[generated code]' 2002
    assert_cost 'main;run_second;[generated code]' 4002
}

@test "names with quotes, markup, a newline and invalid UTF-8 stay four functions" {
    probe odd_names
    folded >paths
    assert_equal "$(grep -avc ' [0-9][0-9]*$' paths)" 0
    for case in 'q"uo:1000' 'alert(1):2000' 'two:3000' 'bad:4000'; do
        assert_equal "$(grep -a ';main;[^;]*$' paths | grep -aF "${case%:*}" | sed 's/.* //')" \
            "${case#*:}"
    done
    assert_contains "$(report '.threads[0].name')" '"<i>'
    assert_contains "$(events '.[-1].text' --name=access)" '"/nonexistent/\"</script>\n\377"'
}
