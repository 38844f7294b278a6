#!/usr/bin/env bats
# Agreement with Cachegrind, an independent simulation of the same caches.
load helpers

# Sets Ir, Dr, Dw, I1mr and so on, to Cachegrind's totals, and records the same command.
# Both get the same small environment, since its size decides where the stack lies. The recorder
# takes Valgrind's preload out of the program and Cachegrind does not, so it is put back.
run_both() {
    local tools=$BUILD/vg-timeline

    env -i PATH=/usr/bin:/bin "$VALGRIND" -q --tool=cachegrind --cache-sim=yes \
        --vex-guest-chase=no --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64 \
        --cachegrind-out-file=cachegrind.out "$@" >expected 2>/dev/null 3>&-
    read -r _ Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw < <(grep '^summary:' cachegrind.out)

    env -i PATH=/usr/bin:/bin LD_PRELOAD="$(realpath "$tools/vgpreload_core-amd64-linux.so")" \
        VALGRIND_LIB="$tools" "$VALGRIND" -q --tool=vgtimeline --vgtimeline-out-file="$TRACE" \
        "$@" >stdout 3>&-
    cmp stdout expected
    assert_adds_up
}

# Cachegrind counts a rep once for each iteration and once more for the test that ends it.
instructions_as_cachegrind_counts() {
    report '.totals | .instructions + .rep_iterations'
}

# assert_near WHAT SEEN EXPECTED PARTS_PER_10000
assert_near() {
    local margin=$(($3 * $4 / 10000))
    assert_between "$2" $(($3 - margin)) $(($3 + margin)) "$1"
}

# The two stacks lie a few bytes apart, which changes the work of string functions a little.
assert_agrees() {
    need_programs "$1"
    run_both "$@"
    assert_near instructions "$(instructions_as_cachegrind_counts)" "$Ir" 1
    assert_near reads "$(total reads)" "$Dr" 10
    assert_near writes "$(total writes)" "$Dw" 10
    assert_near i1_misses "$(total i1_misses)" "$I1mr" 100
    assert_near d1_misses "$(total d1_misses)" $((D1mr + D1mw)) 100
    assert_near ll_misses "$(total ll_misses)" $((ILmr + DLmr + DLmw)) 100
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
    assert_agrees ./matmul
    assert_equal "$(self_cost main) $(self_cost main reads) $(self_cost main writes)" \
        "$(awk '/^fn=/ { name = $0 } /^[0-9]/ && name == "fn=main" { i += $2; r += $5; w += $8 }
            END { print i, r, w }' cachegrind.out)"
}

@test "bzip2" {
    seq 60000 >input
    assert_agrees bzip2 -c input
}

@test "gzip" {
    seq 100000 >input
    assert_agrees gzip -c input
}

@test "sort" {
    seq 50000 >input
    assert_agrees sort --parallel=1 -S 16M -r input
}

@test "awk" {
    assert_agrees awk 'BEGIN { for (i = 0; i < 50000; i++) seen[i * 7919 % 10007 ""]++
        print seen[1] }'
}

@test "sqlite" {
    assert_agrees sqlite3 :memory: \
        'select count(distinct value * 7919 % 100003) from generate_series(1, 50000)'
}
