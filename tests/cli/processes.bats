#!/usr/bin/env bats
# Threads, fork and exec.
load helpers

@test "a thousand short threads stay distinct, and inherit no frames" {
    probe threads_many
    assert_equal "$(report '.threads | length')" 1001
    assert_only_path 'worker;thread_work' 1000000
    assert_equal "$(paths_to thread_work | wc -l)" 1
    assert_never_under main thread_work
    assert_equal "$(view top '.functions[] | select(.function == "thread_work") | .self' \
        --thread=1001)" 1000
    assert_equal "$(report '[.threads[1:][] | select(.instructions < 1000)] | length')" 0
}

@test "two threads that write in turns" {
    for mode in false true padded; do
        probe sharing "$mode"
        assert_equal "$(report '.threads | length')" 3
        # Each call saves the frame pointer, spills its argument and stores the counter.
        assert_cost 'worker;bump' 6000 writes
    done
}

@test "fork, vfork and posix_spawn are followed, and nothing counts twice" {
    probe spawn
    assert_only_path 'main;before_fork' 100000
    assert_only_path 'main;in_fork' 2000
    assert_only_path 'main;in_vfork' 3000
    assert_only_path 'main;in_spawn' 4000
    assert_only_path 'main;in_parent' 5000
    assert_equal "$(report '.processes | map([.parent, (.images | length), .status])')" \
        '[[null,1,0],[1,1,0],[1,1,0],[1,2,0]]'
    assert_equal "$(report .complete)" true
    assert_equal "$(echo *)" "stderr stdout $TRACE"
    is_sealed
}

@test "a failed and a successful exec lose no image" {
    probe_exiting 7 exec_chain
    assert_only_path 'main;before_exec' 1000
    assert_only_path 'main;after_failure' 2000
    assert_only_path 'main;second_image' 4000
    assert_equal "$(report '.processes | map([(.images | length), .status])')" '[[2,7]]'
    assert_equal "$(events 'map([.outcome, .error])' --name=execve)" \
        '[["returned","ENOENT"],["no_return",null]]'
    assert_equal "$(report .complete)" true
}

@test "--trace-children=no keeps the first image" {
    record_exiting 7 --trace-children=no -- "$PROBES/exec_chain"
    assert_cost after_failure 2000
    assert_cost second_image 0
    assert_equal "$(report '.gaps[].program')" "$PROBES/exec_chain"
}

@test "a shell wrapper that execs has both images" {
    record -- sh -c 'cd / && exec "$0"' "$PROBES/count_exact"
    assert_only_path '_start;tight_loop' 20002
    assert_between "$(total instructions)" 100000 10000000
}

@test "a daemon that closes everything and leaves the folder is recorded" {
    probe daemonize
    assert_only_path 'main;in_parent' 1000
    assert_only_path 'main;in_daemon' 2000
    assert_equal "$(report '.processes | length')" 2
    assert_equal "$(report .complete)" true
}

assert_thread_leaves() {
    probe thread_leaves "$1"
    assert_only_path 'main;in_first' 1000
    assert_only_path 'worker;in_second' 2000
    assert_only_path "$2;at_last" 4000
    assert_equal "$(report .complete)" true
}

@test "fork from a second thread" {
    assert_thread_leaves fork worker
}

@test "exec from a second thread" {
    assert_thread_leaves exec main
}

@test "a second thread that outlives the first" {
    assert_thread_leaves outlive worker
}

# assert_gap PROGRAM: the shell ran it and then count_exact, which is traced again.
assert_gap() {
    assert_only_path '_start;tight_loop' 20002
    assert_equal "$(report '.gaps[].program | sub(".*/"; "")')" "$1"
    assert_contains "$("$VGT" report "$TRACE")" "not traced"
}

@test "a setuid child runs untraced and shows as a gap" {
    install -m 4755 /bin/echo privileged
    record -- sh -c './privileged hello && "$0"' "$PROBES/count_exact"
    assert_equal "$(cat stdout stderr)" hello
    assert_gap privileged
}

@test "a 32-bit child runs untraced and shows as a gap" {
    [ "$("$PROBES/foreign_i386")" = i386 ] || skip "this kernel runs no 32-bit programs"
    record -- sh -c '"$1"; echo $?; "$0"' "$PROBES/count_exact" "$PROBES/foreign_i386"
    assert_equal "$(cat stdout stderr)" $'i386\n6'
    assert_gap foreign_i386
}

@test "a child that outlives its parent is in the same file, and seals it" {
    mkfifo go
    exec 8<>go
    "$VGT" record -q -o "$TRACE" -- sh -c '(read -r _ <go; exec "$0") & exit 0' \
        "$PROBES/count_exact" >stdout 2>stderr 3>&- 8>&-
    complete_while_running=$(report .complete) || true
    echo >&8
    wait_until is_sealed

    assert_equal "$complete_while_running" false
    assert_equal "$(report .complete)" true
    assert_only_path '_start;tight_loop' 20002
    assert_adds_up
}
