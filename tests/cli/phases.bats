#!/usr/bin/env bats
# The four phases.
load helpers

# assert_phases PROBE STATUS MILLIONS_IN_MAIN: see tests/probes/phases.c.
assert_phases() {
    local slack=50000

    need_probe "$1"
    probe_exiting "$2" "$1"
    assert_between "$(phase_total loader)" 1 500000 "loader of $1"
    assert_between "$(phase_total constructors)" 10000000 $((10000000 + slack)) "constructors of $1"
    assert_between "$(phase_total main)" $(($3 * 1000000)) $(($3 ? $3 * 1000000 + slack : 0)) \
        "main of $1"
    assert_between "$(phase_total exit)" 40000000 $((40000000 + slack)) "exit of $1"
}

assert_every_way_out() {
    assert_phases "$1" 0 20
    EXIT_FROM=deep assert_phases "$1" 5 20
    EXIT_FROM=thread assert_phases "$1" 5 20
    EXIT_FROM=constructor assert_phases "$1" 5 0
}

@test "return, and exit from a call, a thread and a constructor: dynamic" {
    assert_every_way_out phases
}

@test "return, and exit from a call, a thread and a constructor: stripped" {
    assert_every_way_out phases_stripped
}

@test "return, and exit from a call, a thread and a constructor: static" {
    assert_every_way_out phases_static
}

@test "return, and exit from a call, a thread and a constructor: static and stripped" {
    assert_every_way_out phases_static_stripped
}

@test "return, and exit from a call, a thread and a constructor: optimised" {
    assert_every_way_out phases_O2
}

@test "return, and exit from a call, a thread and a constructor: optimised and stripped" {
    assert_every_way_out phases_O2_stripped
}

@test "return, and exit from a call, a thread and a constructor: musl" {
    assert_every_way_out phases_musl
}

@test "return, and exit from a call, a thread and a constructor: musl, stripped" {
    assert_every_way_out phases_musl_stripped
}

@test "return, and exit from a call, a thread and a constructor: musl, static" {
    assert_every_way_out phases_musl_static
}

@test "return, and exit from a call, a thread and a constructor: musl, static and stripped" {
    assert_every_way_out phases_musl_static_stripped
}

@test "a program without a C library is all main" {
    probe count_exact
    assert_equal "$(phase_total main)" 25265
}

@test "exit handlers keep their callers when exit is called from deep in main" {
    probe_exiting 3 lifecycle exit
    assert_cost work 13000
    assert_cost lib_work 2000
    assert_cost plugin_work 2000
    assert_contains "$(paths_to work | grep atexit_handler)" ';main;deep_1;deep_2;exit;'
}
