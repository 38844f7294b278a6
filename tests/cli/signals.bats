#!/usr/bin/env bats
# Signal handlers on any stack, and death by signal.
load helpers

# repeated COUNT JSON_VALUES: a list that has these values so many times.
repeated() {
    jq -nc "[range($1) | $2]"
}

assert_nested() {
    probe signal_nested "$1"
    assert_only_path '[signal SIGUSR1];on_usr1;outer_work' 10000
    assert_only_path '[signal SIGUSR2];on_usr2;inner_work' 20000
    assert_only_path 'main;caller;interrupted;resumed' 40000
    assert_equal "$(total signals)" 20
    assert_equal "$(events 'map(.text)' --kind=signal)" "$(repeated 10 '
        "--- SIGUSR1 is delivered on the alternate stack",
        "--- SIGUSR2 is delivered on the alternate stack",
        "--- the handler of SIGUSR2 returns", "--- the handler of SIGUSR1 returns"')"
    assert_equal "$(events length --name=rt_sigreturn)" 20
}

@test "nested handlers on an alternate stack below the thread's frames" {
    assert_nested low
}

@test "nested handlers on an alternate stack above the thread's frames" {
    assert_nested high
}

assert_jumps_out() {
    probe signal_longjmp "$1"
    assert_only_path '[signal SIGUSR1];on_usr1;in_handler' 100000
    assert_only_path 'main;loop;recovered' 200000
    assert_never_under '\[signal SIGUSR1\]|\[coroutine\]' recovered
    assert_equal "$(total signals)" 100
    assert_equal "$(events 'map([.kind, .returned])' --kind=signal)" \
        "$(repeated 100 '["signal", null], ["signal_end", false]')"
    # No handler's span takes in the 2,000 instructions that follow its jump.
    assert_between "$(events 'map(.instructions) | [range(0; length; 2) as $i | .[$i + 1] - .[$i]]
        | .[1:] | max' --kind=signal)" 1000 1999
}

@test "siglongjmp out of a handler on the same stack" {
    assert_jumps_out same
}

@test "siglongjmp out of a handler on a lower stack" {
    assert_jumps_out low
}

@test "siglongjmp out of a handler on a higher stack" {
    assert_jumps_out high
}

@test "a restarted read counts twice, and an ignored signal not at all" {
    probe signal_restart
    assert_equal "$(total signals)" 2
    assert_equal "$(inclusive_cost 'interrupted_read;read' syscalls)" 3
    assert_equal "$(inclusive_cost on_alarm syscalls)" 2
    assert_equal "$(events '.[] | "\(.kind) \(.name) \(.error // .result // .outcome // "-")"' \
        --phase=main --kind=syscall,signal --name=read,write,SIGALRM,SIGUSR1)" "syscall read interrupted
signal SIGALRM -
syscall write 1
signal_end SIGALRM -
syscall read 1
syscall read EINTR
signal SIGALRM -
syscall write 1
signal_end SIGALRM -"
}

@test "a handled stack overflow" {
    probe stack_overflow handled
    assert_equal "$(total signals)" 1
    assert_only_path 'main;recovered' 2000
}

@test "a fatal stack overflow leaves a complete trace" {
    probe_exiting 139 stack_overflow fatal
    assert_equal "$(report .complete)" true
    assert_equal "$(report '.processes[0] | [.signal, .stack[-1]]')" '["SIGSEGV","descend"]'
    assert_between "$(inclusive_cost 'main;descend')" 100000 "$(total instructions)"
}

@test "raise(SIGKILL) loses nothing" {
    probe_exiting 137 killed self
    assert_equal "$(report '.processes[0].signal')" SIGKILL
    assert_only_path 'main;before_death' 10000000
    assert_equal "$(phase_total exit)" 0
    assert_equal "$(report .complete)" true
}

# The child that sends the signal may still be writing when the parent has gone.
record_killed_by_child() {
    local status=0
    set -o pipefail
    "$VGT" record -q -o "$TRACE" -- "$PROBES/killed" "$2" 3>&- | cat || status=$?
    assert_equal "$status" "$1"
    wait_until is_sealed
    assert_adds_up
    assert_only_path 'main;before_death' 10000000
    assert_equal "$(phase_total exit)" 0
}

@test "SIGTERM from a child loses nothing" {
    record_killed_by_child 143 term
    assert_equal "$(report '.processes[0] | [.signal, .stack[-2:]]')" '["SIGTERM",["main","pause"]]'
    assert_equal "$(report .complete)" true
}

@test "SIGKILL from a child leaves the work so far, marked as cut short" {
    record_killed_by_child 137 outside
    assert_equal "$(report .complete)" false
}

@test "a signal that arrives during an exec still ends a complete trace" {
    # The program spends most of its time between two recorders, so most tries strike there.
    # shellcheck disable=SC2016 # for the script
    echo '[ -s pid ] || echo $$ >pid; exec sh again.sh' >again.sh
    local delay status
    for delay in 0 1 2 3 4 5 6 7; do
        rm -f pid
        "$VGT" record -q -o "$TRACE" -- sh again.sh 3>&- &
        wait_until test -s pid
        sleep "0.0$delay"
        kill -TERM "$(cat pid)"
        status=0
        wait $! || status=$?
        assert_equal "$status $(report '[.complete, .processes[0].signal]')" '143 [true,"SIGTERM"]'
    done
}

@test "the signal mask outlives an exec" {
    record -- env --block-signal=USR1,TERM env --list-signal-handling true
    assert_equal "$(awk '/BLOCK/ { print $1 }' stderr | xargs)" "USR1 TERM"
}
