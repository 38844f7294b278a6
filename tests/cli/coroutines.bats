#!/usr/bin/env bats
# Programs that switch stacks.
load helpers

assert_each_keeps_its_stack() {
    assert_only_path 'body_a;step_a;work_a' 100000
    assert_only_path 'body_b;step_b;work_b' 200000
    assert_only_path 'main;schedule;work_main' 400000
    assert_equal "$(view top '.functions | map(select(.function | test("^body_")) | .calls)')" \
        '[1,1]'
    assert_never_under 'body_b|schedule' work_a
    assert_never_under 'body_a|schedule' work_b
    assert_never_under 'body_a|body_b|\[coroutine\]' work_main
}

assert_hand_written() {
    probe switch_stacks "$@"
    assert_each_keeps_its_stack
}

@test "swapcontext" {
    probe coroutines
    assert_each_keeps_its_stack
    assert_cost '[coroutine];body_a;step_a;work_a' 100000
}

@test "_setjmp and _longjmp between stacks" {
    probe coroutine_setjmp
    assert_each_keeps_its_stack
}

@test "a switch by ret, static stacks" {
    assert_hand_written ret static
}

@test "a switch by ret, stacks on the heap" {
    assert_hand_written ret heap
}

@test "a switch by ret, stacks inside main's frame" {
    assert_hand_written ret inside
}

@test "a switch by pop and jmp, static stacks" {
    assert_hand_written jmp static
}

@test "a switch by pop and jmp, stacks on the heap" {
    assert_hand_written jmp heap
}

@test "a switch by pop and jmp, stacks inside main's frame" {
    assert_hand_written jmp inside
}

@test "a start by call, static stacks" {
    assert_hand_written call static
    assert_cost 'main;start;call_on_stack;body_a;step_a;work_a' 100000
}

@test "a start by call, stacks on the heap" {
    assert_hand_written call heap
}

@test "a start by call, stacks inside main's frame" {
    assert_hand_written call inside
}

@test "a coroutine that moves between threads keeps its path, and charges the thread that runs it" {
    probe coroutine_migrates
    assert_only_path 'body;step;on_first' 1000
    assert_only_path 'body;step;on_second' 10000000
    assert_only_path 'body;step;on_return' 4000
    assert_only_path 'borrower;after_borrowing' 2000
    assert_only_path 'main;after_finishing' 8000
    assert_never_under body after_borrowing
    assert_never_under body after_finishing
    assert_between "$(report '.threads[1].instructions')" 10002000 10020000
}
