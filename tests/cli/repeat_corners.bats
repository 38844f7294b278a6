# Programs behave as they do natively where the recorder's models are easy to get wrong.
# The headers of probes/repeat/*_corners.c give the right results.
load helpers
load repeat

teardown() {
    [ ! -s leftover ] || kill -KILL "$(cat leftover)" 2>/dev/null || true
}

# passes SUBJECT:MODE [OPTION...]: natively, and then recorded.
passes() {
    local command=("$REPEAT/${1%:*}_corners" "${1#*:}")
    timeout -s KILL "$PATIENCE" "${command[@]}" >native 3>&- || fail "status $? from $1, natively" || return
    trace_of "${@:2}" -- "${command[@]}" && assert_equal "$(cat stdout)" "$(cat native)" "$1"
}

passes_seeded() {
    passes "$1" --seed=1
}

# varies PROGRAM ARG...: two recorded runs print different things.
varies() {
    local first second
    first=$(output_of -- "$@") && second=$(output_of -- "$@") || return
    [ "$first" != "$second" ] || fail "both runs printed:" "$first"
}

# ---- Time ----

@test "time spent waiting for a child is neither lost nor charged to a later alarm" {
    for_each passes time:{alarm,sleep}_after_wait
}

@test "a loop of slow syscalls reaches its deadline" {
    passes time:slow_calls
}

@test "timers lose no expiries" {
    for_each passes time:{shared_signal,signalfd_ticks,past_start}
}

@test "a timerfd is one timer, whichever descriptor or process has it" {
    for_each passes time:dup_{close,absolute} time:{fork,exec}_disarmed
}

# ---- Descriptors ----

@test "a write waits only while there is no room" {
    for_each passes io:{small_writes,uneven_writes,full_queue}
}

@test "a read that cannot wait returns" {
    for_each passes io:{recv_on_pipe,no_wait,unopened_fifo}
}

@test "a call that waits keeps its file when another thread closes the descriptor" {
    for_each passes io:closed_{read,write}
}

@test "select times out on an error that only poll reports" {
    passes io:select_error
}

@test "an alarm interrupts a call on a descriptor that seemed ready" {
    for_each passes io:{slow_reader,low_water}
}

# ---- Signals and ids ----

@test "an ignored signal does not end or stall sigsuspend" {
    passes signal:ignored
}

@test "a signal finds the thread that waits for it" {
    for_each passes signal:{from_child,first_thread,signalfd_spin,blocked_again}
}

@test "a pending, blocked signal survives exec" {
    passes signal:across_exec
}

@test "ids in a signalfd and in a shared mutex are right, with and without a seed" {
    for_each passes pid:{signalfd_pid,shared_mutex}
    for_each passes_seeded pid:{signalfd_pid,shared_mutex}
}

# ---- What varies, and what does not ----

@test "the names of temporary files differ between runs" {
    varies "$REPEAT/name_corners" mkstemp
}

@test "the ids of DNS queries differ between runs" {
    varies "$REPEAT/name_corners" query_ids
}

@test "Python's own request for entropy is not taken for that of its hash seed" {
    need_programs /usr/bin/python3
    PYTHONHASHSEED=0 varies /usr/bin/python3 -S -c \
        'import os; print(os.getrandom(24, os.GRND_NONBLOCK).hex())'
}

# record_env_with VARIABLE=VALUE...
record_env_with() {
    timeout -s KILL "$PATIENCE" env -i "$@" PATH="$PATH" "$VGT" record -o "$TRACE" -q -- env \
        >stdout 2>stderr 3>&- </dev/null
}

@test "it does not matter where the shell puts _ in the environment" {
    record_env_with _=vgt A=1 B=2
    mv "$TRACE" first.vgt
    mv stdout first
    record_env_with A=1 B=2 _=vgt
    diff first stdout
    cmp first.vgt "$TRACE"
}

# ---- Processes ----

# assert_runs_as_gap PREFIX: for a shell command that starts with PREFIX.
assert_runs_as_gap() {
    trace_of -- sh -c "$1 /bin/echo hello"
    assert_equal "$(cat stdout stderr)" hello
    assert_equal "$(report '.gaps[].program')" /bin/echo
}

@test "an exec with a missing TMPDIR runs, as a gap" {
    assert_runs_as_gap TMPDIR=missing
}

@test "an exec with too little address space for Valgrind runs, as a gap" {
    assert_runs_as_gap 'ulimit -v 100000;'
}

@test "an exec in a root folder without Valgrind runs, as a gap" {
    chroot / true || skip "chroot is not available"
    mkdir root
    cp "$PROBES/count_exact" root
    trace_of -- chroot root /count_exact
    assert_equal "$(report '.gaps[].program')" /count_exact
}

@test "a new recording replaces a trace that only an earlier run's child still holds" {
    local earlier
    trace_of -- sh -c 'sleep 1000 & echo $! >leftover'
    wait_until is_asleep "$(cat leftover)"
    exec {earlier}<"$TRACE"
    run ! flock --nonblock "$earlier"

    trace_of -- "$PROBES/count_exact"
    kill "$(cat leftover)"
    wait_until flock --nonblock "$earlier"
    rm leftover
    is_sealed
    assert_equal "$(report '.processes | length')" 1
    assert_only_path '_start;tight_loop' 20002
}

# The figures are those of probes/phases.c.
@test "the phases are found when the loader is run as a command" {
    trace_of -- /lib64/ld-linux-x86-64.so.2 "$PROBES/phases"
    assert_between "$(phase_total loader)" 1 500000 loader
    assert_between "$(phase_total constructors)" 10000000 10050000 constructors
    assert_between "$(phase_total main)" 20000000 20050000 main
    assert_between "$(phase_total exit)" 40000000 40050000 exit
}
