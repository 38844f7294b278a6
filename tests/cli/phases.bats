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

# The phase of each step of the lifecycle probe, which prints its name with one write.
steps_by_phase() {
    paste -d ' ' <(events '.[].phase' --name=write) stdout |
        awk '{ steps[$1] = steps[$1] " " $2 } END { print steps["loader"] " |" \
            steps["constructors"] " |" steps["main"] " |" steps["exit"] }'
}

# assert_lifecycle PROBE BEFORE_MAIN IN_MAIN AT_EXIT
assert_lifecycle() {
    local ending

    for ending in return:0 exit:3; do
        probe_exiting "${ending#*:}" "$1" "${ending%:*}"
        assert_equal "$(steps_by_phase)" " $2 | $3 | $4" "$1 $ending"
        assert_equal "$(events 'map(.name)' --kind=phase)" '["loader","constructors","main","exit"]'
    done
    for ending in _exit:4 abort:134; do
        probe_exiting "${ending#*:}" "$1" "${ending%:*}"
        assert_equal "$(steps_by_phase)" " $2 | $3 |" "$1 $ending"
        assert_equal "$(phase_total exit)" 0
    done
}

assert_dynamic_lifecycle() {
    assert_lifecycle "$1" \
        "ifunc_resolver | preinit lib_ctor ctor_101 ctor_200 ctor_plain static_ctor" \
        "main plugin_ctor" \
        "tls_dtor on_exit_handler atexit_handler static_dtor dtor_plain dtor_101 lib_dtor plugin_dtor"
}

assert_static_lifecycle() {
    assert_lifecycle "$1" "ifunc_resolver | preinit ctor_101 ctor_200 ctor_plain static_ctor" main \
        "tls_dtor on_exit_handler atexit_handler static_dtor dtor_plain dtor_101"
}

@test "every kind of constructor and exit handler: dynamic" {
    assert_dynamic_lifecycle lifecycle
}

@test "every kind of constructor and exit handler: stripped" {
    assert_dynamic_lifecycle lifecycle_stripped
}

@test "every kind of constructor and exit handler: static" {
    assert_static_lifecycle lifecycle_static
}

@test "every kind of constructor and exit handler: static and stripped" {
    assert_static_lifecycle lifecycle_static_stripped
}

@test "a stripped program's main has its name" {
    probe phases_stripped
    assert_between "$(inclusive_cost main)" 20000000 20050000
}
