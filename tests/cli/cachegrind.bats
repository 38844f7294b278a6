#!/usr/bin/env bats
# Agreement with Cachegrind, an independent simulation of the same caches.
load helpers

# Sets Ir, Dr, Dw, I1mr and so on, to Cachegrind's totals, and records the same command.
run_both() {
    "$VALGRIND" -q --tool=cachegrind --cache-sim=yes --vex-guest-chase=no --I1=32768,8,64 \
        --D1=32768,8,64 --LL=8388608,16,64 --cachegrind-out-file=cachegrind.out "$@" \
        >expected 2>/dev/null 3>&-
    read -r _ Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw < <(grep '^summary:' cachegrind.out)
    record -- "$@"
    cmp stdout expected
}

# Cachegrind counts a rep once for each iteration and once more for the test that ends it.
instructions_as_cachegrind_counts() {
    report '.totals | .instructions + .rep_iterations'
}

# assert_near WHAT SEEN EXPECTED PARTS_PER_10000 ALLOWANCE
assert_near() {
    local margin=$(($3 * $4 / 10000 + $5))
    assert_between "$2" $(($3 - margin)) $(($3 + margin)) "$1"
}

# assert_agrees ALLOWANCE PROGRAM ARG...
# The allowance is in instructions, for what only Cachegrind's run has: Valgrind's preload.
assert_agrees() {
    local allowance=$1
    shift
    need_programs "$1"
    run_both "$@"
    assert_near instructions "$(instructions_as_cachegrind_counts)" "$Ir" 1 "$allowance"
    assert_near reads "$(total reads)" "$Dr" 10 "$allowance"
    assert_near writes "$(total writes)" "$Dw" 10 "$allowance"
    assert_near i1_misses "$(total i1_misses)" "$I1mr" 100 $((allowance / 1000))
    assert_near d1_misses "$(total d1_misses)" $((D1mr + D1mw)) 100 0
    assert_near ll_misses "$(total ll_misses)" $((ILmr + DLmr + DLmw)) 100 $((allowance / 1000))
}

assert_identical() {
    run_both "$PROBES/$1"
    assert_equal "$(instructions_as_cachegrind_counts)" "$Ir" instructions
    assert_equal "$(total reads)" "$Dr" reads
    assert_equal "$(total writes)" "$Dw" writes
    assert_equal "$(total i1_misses)" "$I1mr" i1_misses
    assert_equal "$(total d1_misses)" $((D1mr + D1mw)) d1_misses
    assert_equal "$(total ll_misses)" $((ILmr + DLmr + DLmw)) ll_misses
}

@test "programs without a C library agree in every figure" {
    assert_identical count_exact
    assert_identical tail_calls
}

@test "a static program agrees exactly in its own function" {
    sed 's/define N .*/define N 120/' "$SOURCE/tests/bench/matmul.c" >matmul.c
    gcc -O2 -static -o matmul matmul.c
    assert_agrees 2000 ./matmul
    assert_equal "$(self_cost main) $(self_cost main reads) $(self_cost main writes)" \
        "$(awk '/^fn=/ { name = $0 } /^[0-9]/ && name == "fn=main" { i += $2; r += $5; w += $8 }
            END { print i, r, w }' cachegrind.out)"
}

@test "bzip2" {
    seq 60000 >input
    assert_agrees 50000 bzip2 -c input
}

@test "gzip" {
    seq 100000 >input
    assert_agrees 50000 gzip -c input
}

@test "sort" {
    seq 50000 >input
    assert_agrees 50000 sort --parallel=1 -S 16M -r input
}

@test "awk" {
    assert_agrees 50000 awk 'BEGIN { for (i = 0; i < 50000; i++) seen[i * 7919 % 10007 ""]++
        print seen[1] }'
}

@test "sqlite" {
    assert_agrees 100000 sqlite3 :memory: \
        'select count(distinct value * 7919 % 100003) from generate_series(1, 50000)'
}
