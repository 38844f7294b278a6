#!/usr/bin/env bats
# --branch-sim=yes
load helpers

# cachegrind_branches PROGRAM ARG...: prints all branches and all mispredictions.
cachegrind_branches() {
    "$VALGRIND" -q --tool=cachegrind --branch-sim=yes --cache-sim=no --vex-guest-chase=no \
        --vex-iropt-unroll-thresh=0 --cachegrind-out-file=peer "$@" >/dev/null 2>&1
    awk '/^summary:/ { print $3 + $5, $4 + $6 }' peer
}

@test "without a C library, branches and mispredictions are exactly Cachegrind's" {
    local name
    for name in count_exact tail_calls cache_stride; do
        record --branch-sim=yes --sanity-level=2 -- "$PROBES/$name"
        assert_equal "$(total branches) $(total mispredictions)" "$(cachegrind_branches "$PROBES/$name")" "$name"
    done
}

@test "on a real program both are within 1% of Cachegrind's, and add up by instruction" {
    local branches mispredictions
    seq 30000 >input
    record --branch-sim=yes -- bzip2 -c input
    read -r branches mispredictions < <(cachegrind_branches bzip2 -c input)
    assert_between "$(total branches)" $((branches * 99 / 100)) $((branches * 101 / 100))
    assert_between "$(total mispredictions)" $((mispredictions * 99 / 100)) $((mispredictions * 101 / 100))
    assert_instructions_match_paths mispredictions
}

@test "other counts do not change, and without the option there is no silent zero" {
    record --branch-sim=yes -- "$PROBES/coroutines"
    local with
    with=$(report '.totals | del(.branches, .mispredictions)')
    record -- "$PROBES/coroutines"
    assert_equal "$(report .totals)" "$with"
    run -2 "$VGT" top "$TRACE" --metric=branches
    assert_contains "$output" --branch-sim=yes
    run -0 "$VGT" top --metric=mispredictions -- "$PROBES/count_exact"
    assert_contains "$output" "mispredicted branches"
}
