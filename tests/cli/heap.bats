#!/usr/bin/env bats
# What `vgt heap` shows. The probes' headers have the arithmetic.

load helpers
load heap

@test "the peak is exact, in dynamic and static programs" {
    for name in heap_peak heap_peak_static; do
        probe "$name"
        assert_equal "$(heap '[.peak_bytes, .live_bytes_at_exit] as [$peak, $left]
            | .live_bytes_before_main | [$peak - ., $left - .]')" "[1001000,195904]" "$name"
        assert_equal "$(heap '[.peak_bytes, .live_bytes_at_exit]' --phase=main)" "[1001000,195904]"
        assert_equal "$(top_rows tree --phase=main)" "main 400000, main 200000, main 195904, \
main 100000, main 65536, main 34464, main 4096, spike 1000"
        assert_equal "$(heap '.exit_tree[0].line')" \
            "$(grep -n leaked "$SOURCE/tests/probes/heap_peak.cpp" | cut -d: -f1)"
        assert_heap_adds_up
    done
}

@test "the peak and the sum match the program's own books, and two recordings are the same" {
    record -- "$PROBES/heap/churn_O2" 200000 5000
    assert_equal "$(heap '"\(.peak_bytes) \(.alloc_bytes)"')" "$(cat stdout)"
    assert_heap_adds_up
    mv "$TRACE" first.vgt
    record -- "$PROBES/heap/churn_O2" 200000 5000
    cmp first.vgt "$TRACE"
}

@test "the tree of any other moment" {
    probe heap/patterns stages
    assert_equal "$(top_rows tree)" "second_stage 3000000"
    assert_equal "$(top_rows tree --at=20%)" "first_stage 1000000"
    assert_equal "$(top_rows tree --at=3,000,000)" "second_stage 3000000"
    assert_equal "$(top_rows tree --at=90%)" ""
    local number
    number=$(heap 'first(.snapshots[] | select(.bytes == 1000000) | .snapshot)')
    assert_equal "$(heap '[.tree[].function]' --snapshot="$number")" '["first_stage","stages","main"]'
    assert_equal "$(heap '[.peak_bytes, .peak_is_exact]' --within=first_stage)" "[1000000,false]"
}

@test "the graph has the heap's shape, and everything fits the terminal" {
    probe heap/patterns stages
    COLUMNS=80 "$VGT" heap "$TRACE" >text
    assert_between "$(wc -L <text)" 60 80
    # The lowest row spans two thirds of the 67 columns, and the highest the middle third.
    assert_between "$(grep -E '^ +\|' text | tail -n 1 | tr -cd '#' | wc -c)" 43 46
    grep -E '^ *3,000,000  \| {21,23}#{22,24}$' text
}

@test "short-lived blocks and realloc chains, by call path" {
    probe heap/patterns turnover
    assert_equal "$(heap '.short_lived[0] | [.blocks, .bytes, .stack[-2:]]')" \
        '[1000,24000,["temporaries","malloc"]]'
    assert_equal "$(heap .short_lived_blocks --within=lasting)" 0
    assert_equal "$(heap '[.realloc_chains[] | .reallocs, .longest_chain, .largest_bytes, .stack[-2]]')" \
        '[297,99,10000,"growing"]'
    assert_contains "$("$VGT" heap "$TRACE" --show=reallocs)" "turnover > growing"
}

@test "mappings are split, moved and unmapped" {
    probe heap/patterns mappings
    assert_equal "$(heap '[.peak_bytes / 4096, .peak_blocks, .live_bytes_at_exit / 4096]' \
        --mapped --within=mappings)" "[120,2,50]"
    assert_equal "$(heap '([.mappings[].bytes_at_peak] | add) - .mapped_peak_bytes')" 0
}

@test "each thread's deepest stack" {
    probe heap/patterns stacks
    assert_equal "$(heap '[.stacks[] | .thread, .stack[-1]]')" '[2,"wide_leaf",1,"descend"]'
    assert_between "$(heap '.stacks[0].bytes')" 1999800 2001000
    assert_between "$(heap '.stacks[1].bytes')" 500000 530000
}

@test "a forked child inherits the live blocks, and exec ends a heap" {
    record -- sh -c "exec $PROBES/heap/patterns forked"
    assert_equal "$(heap '[.process, .peak_bytes, .live_bytes_at_exit]')" "[1,3000000,3000000]"
    assert_equal "$(heap '[.peak_bytes, .allocs]' --process=2)" "[3000000,1]"
    assert_equal "$(top_rows exit_tree --process=2)" "[inherited] 2000000, forked 500"
    assert_contains "$("$VGT" heap "$TRACE" --process=1 --program=1)" "Still live at exec"
}

@test "a killed run shows what it held, as a lower bound" {
    VALGRIND_LIB=$BUILD/vg-timeline "$VALGRIND" --tool=vgtimeline -q \
        --vgtimeline-out-file="$TRACE" "$PROBES/heap/patterns" waiting 3>&- &
    local pid=$!
    is_waiting() { [ "$(events '.[-1].name' --kind=syscall 2>/dev/null)" = pause ]; }
    wait_until is_waiting
    wait_until is_asleep "$pid"
    kill -KILL "$pid"
    wait "$pid" || true
    assert_equal "$(heap '[.complete, .peak_is_exact, .peak_bytes, .live_bytes_at_exit]')" \
        "[false,false,5000000,null]"
    assert_contains "$("$VGT" heap "$TRACE")" "reached at least 5,000,000 bytes"
}

@test "a moment or a part that does not exist is an error" {
    probe heap/patterns stages
    for options in --snapshot=9999 --at=101% --at=999999999 --at=soon --show=leaks --program=2 \
        --within=no_such_function "--at=1 --snapshot=1" "--mapped --show=reallocs"; do
        # shellcheck disable=SC2086 # some are two options
        run -2 "$VGT" heap "$TRACE" $options
    done
}
