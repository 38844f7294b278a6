# Virtual clocks and timers: an instruction takes 1 ns, and a syscall 1 us.
load helpers
load repeat

# assert_shown NAME LOWEST [HIGHEST]: a value that the clocks probe printed.
assert_shown() {
    assert_between "$(sed -n "s/^$1 //p" stdout)" "$2" "${3:-$2}" "$1"
}

@test "a million instructions take a millisecond on every virtual clock" {
    probe repeat/clocks work
    local clock
    for clock in monotonic raw boottime process thread; do
        assert_shown $clock 1000000 1005000
    done
    assert_shown tsc_permille 10490 10510
}

@test "a sleep takes real time and virtual time, but no CPU time" {
    trace_of -- "$REPEAT/clocks" sleep
    assert_shown monotonic 300000000 300010000
    assert_shown process 1 100000
    assert_shown calendar 300000000 120000000000
}

@test "interval and POSIX timers of 1 ms fire ten times in 10.5 ms" {
    probe repeat/clocks signals
    local timer
    for timer in real virtual prof posix posix_cpu; do
        assert_shown $timer 10
    done
    assert_shown deleted 0
    assert_equal "$(total signals)" 50
}

@test "timerfd and POSIX timers count what was missed" {
    trace_of -- "$REPEAT/clocks" expirations
    assert_shown timerfd 10
    assert_shown timerfd_left 450000 500000
    assert_shown overruns 9
    assert_shown posix_left 450000 500000
    assert_shown in_thread 50000000 51000000
}

@test "the clock and an alarm go on across fork and exec" {
    trace_of -- "$REPEAT/clocks" hand_down
    assert_shown fork 100000000 101000000
    assert_shown exec "$(sed -n 's/^fork //p' stdout)" 120000000000
    assert_shown alarm 1 100
}

# ends_as_natively PEER:LOOP
ends_as_natively() {
    local expected=deadline
    [ "${1#*:}" != answer ] || expected=answer
    assert_equal "$(output_of ${seed:+"--seed=$seed"} -- "$REPEAT/deadline" "${1%:*}" "${1#*:}")" \
        $expected "$1"
}

@test "deadline loops on a child, a pipe and a loopback socket end as they do natively" {
    for_each ends_as_natively {child,pipe,socket}:{ticks,answer,silence}
}

@test "they also do under a seed" {
    seed=1 for_each ends_as_natively {child,pipe,socket}:{ticks,answer,silence}
}

@test "real time that moved the clock is marked" {
    trace_of -- "$REPEAT/deadline" pipe ticks
    assert_equal "$(report 'any(.inputs[]; .kind == "outside_time" and .process == 1)')" true
}

@test "the date is real, unless there is a seed" {
    local before seen
    before=$(date +%s)
    seen=$(output_of -- date +%s)
    assert_between "$seen" "$before" "$(date +%s)" "seconds since 1970"
    assert_equal "$(output_of --seed=1 -- date -u '+%F %R')" "2030-01-01 00:00"
}
