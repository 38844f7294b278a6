#!/usr/bin/env bats
# The program is not harmed: it gives the output and status that it gives under --tool=none.
# These are the quick rows of real_cases.bash.
load helpers
load real_cases

@test "a shell pipeline" {
    check_case dash
    assert_between "$(report '.processes | length')" 5 9
}

@test "bash, with a trap and recursion" {
    check_case bash
}

@test "a script with an interpreter line, started by a child" {
    check_case script
}

@test "python with a thread and a child" {
    check_case threads
    # The thread's first call of free reserves an arena of 128 MiB, which is the allocator's.
    assert_between "$(view heap '.mappings[] | select(.kind == "anonymous") | .bytes_at_peak')" \
        1 $((32 << 20))
}

@test "perl, which dies" {
    check_case perl
}

@test "grep, which compiles its pattern to machine code" {
    check_case grep
}

@test "sqlite" {
    check_case sqlite
}

@test "a compiler driver and its children" {
    check_case g++
}

@test "make with two jobs" {
    check_case make
}

@test "git log" {
    check_case git
}

@test "xz with two threads" {
    check_case xz
    assert_equal "$(report '.threads | length')" 3
}

@test "a stripped Go program has the functions that its linker named" {
    need_programs go
    prepare_gofmt
    export GOCACHE=$PWD/cache CGO_ENABLED=0
    go build -o named sum.go
    strip -o stripped named
    for program in named stripped; do
        record -- "./$program"
        self_cost main.main >"$program.cost"
    done
    assert_between "$(cat stripped.cost)" 20 200
    cmp named.cost stripped.cost
}

@test "standard input reaches the program" {
    record -- tr a-z A-Z <<<hello
    assert_equal "$(cat stdout)" HELLO
}

@test "every allocator entry point, dynamic and static" {
    for name in heap_peak heap_peak_static; do
        probe "$name"
        assert_between "$(inclusive_cost 'main;spike')" 20 5000
    done
}
