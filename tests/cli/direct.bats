#!/usr/bin/env bats
# The direct translator, against the processor and against VEX.
load helpers

setup() {
    enter_test_folder
    grep -qw avx2 /proc/cpuinfo || skip "without AVX2, VEX translates everything"
}

# Everything that is counted, for each path and for each instruction.
all_costs() {
    "$VGT" export "$TRACE" --to=callgrind | grep -v '^\(cmd\|pid\|desc\):'
}

# assert_translators_agree [OPTION...] -- PROGRAM ARG...
assert_translators_agree() {
    record --seed=1 --direct=no "$@"
    all_costs >by_vex
    record --seed=1 --direct=yes "$@"
    all_costs | diff by_vex -
}

@test "random code leaves what it leaves on the processor, at faults too" {
    "$PROBES/direct/random_code" 1 20000 >expected
    assert_equal "$(cut -d' ' -f2 expected | sort -nu | xargs)" "0 4 8 11" "signals"
    record -- "$PROBES/direct/random_code" 1 20000
    diff expected stdout | head >differences
    assert_equal "$(cat differences)" ""
}

@test "each form's access has the size and direction that the processor gives it" {
    run -0 "$PROBES/direct/access_sizes"
    assert_equal "${#lines[@]}" 1 "$output"
    assert_between "$output" 5000 30000 "instructions judged"
}

@test "flags outlive calls and faults, patched code runs, and conversions round as asked" {
    probe direct/corners
    assert_equal "$(xargs <stdout)" "11 10 21 20 1 2 3 1 2 7 7 8 2 3 3 3 2 2 2 3"
}

@test "both translators count real programs alike" {
    seq 3000 >numbers
    assert_translators_agree -- sort -r numbers
    assert_translators_agree -- gzip -c numbers
    # shellcheck disable=SC2016 # for awk
    assert_translators_agree -- awk '{ sum += sqrt($1) * 1.5 } END { printf "%g\n", sum }' numbers
}

@test "both translators count alike in small and odd caches" {
    assert_translators_agree --I1=64,1,64 --D1=32,1,32 --LL=1536,3,64 -- "$PROBES/phases_O2"
    assert_translators_agree --I1=1024,2,32 --D1=8192,16,256 --LL=4096,4,32 -- "$PROBES/phases_O2"
}

@test "string instructions move and count alike a line at a time" {
    "$PROBES/direct/strings" >expected
    assert_translators_agree --D1=256,2,64 -- "$PROBES/direct/strings"
    cmp expected stdout
}

@test "both translators charge the same objects" {
    seq 3000 >numbers
    local direct
    for direct in no yes; do
        record --seed=1 --data=yes --direct=$direct -- sort -r numbers
        view memory 'del(.trace, .digest)' >"by_$direct"
    done
    diff by_no by_yes
}

@test "a library that is loaded again and again is one object, and its code makes way" {
    probe direct/reloads 30
    assert_equal "$(xargs <stdout)" "thread coroutine"
    assert_cost many_blocks $((30 * 10001))
    assert_equal "$("$VGT" dump "$TRACE" | grep -c '^object .*libreloaded')" 1
}

@test "accesses are the processor's, with either translator" {
    for direct in yes no; do
        record --direct=$direct -- "$PROBES/true_accesses"
        assert_cost test_bits 1 reads
        assert_cost test_bits 0 writes
        assert_cost load_lanes 4 reads
        assert_cost check_nil 3 reads
    done
}
