#!/usr/bin/env bats
# The program is not harmed: it gives the output and status that it gives under --tool=none.
load helpers

assert_unharmed() {
    local status=0

    need_programs "$1"
    "$VALGRIND" -q --tool=none "$@" >expected_stdout 2>expected_stderr || status=$?
    [ -s expected_stdout ]
    record_exiting "$status" -- "$@"
    cmp stdout expected_stdout
    diff stderr expected_stderr
    assert_equal "$(report .complete)" true
    is_sealed
}

@test "git log" {
    need_programs git
    export GIT_CONFIG_GLOBAL=/dev/null
    git init -q .
    for number in 1 2 3; do
        seq "$number" >file
        git add file
        git -c user.name=Test -c user.email=test@example.org commit -qm "Count to $number"
    done
    assert_unharmed git log --patch
}

@test "xz with two threads" {
    seq 100000 >input
    assert_unharmed xz -T2 -1 --block-size=100k -c input
    assert_equal "$(report '.threads | length')" 3
}

@test "a shell pipeline" {
    assert_unharmed sh -c 'seq 5000 | sort -r | head -n 3 | tr 9 x; exit 3'
    assert_between "$(report '.processes | length')" 5 9
}

@test "python with a thread and a child" {
    assert_unharmed /usr/bin/python3 -S -c '
import os, threading
thread = threading.Thread(target=lambda: print(sum(range(10000)), flush=True))
thread.start()
thread.join()
print(os.system("exit 2"))'
}

@test "perl, which dies" {
    assert_unharmed perl -e 'eval { die "inner\n" }; print $@; die "outer\n"'
}

@test "sqlite" {
    assert_unharmed sqlite3 :memory: 'select sum(value) from generate_series(1, 10000)'
}

@test "a compiler driver and its children" {
    assert_unharmed gcc -O2 -S -o - "$SOURCE/tests/bench/hello.c"
}

@test "a script with an interpreter line, started by a child" {
    printf '#!/bin/sh\necho "$0 $*"\n' >script
    chmod +x script
    assert_unharmed env ./script 'two words' ''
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
