# Each way to block records its reason, and who ended it. See probes/repeat/blocking.c.
load helpers
load repeat

# Records one way to block, and applies a filter to the list of waits under `block`.
waits_of() {
    trace_of "${@:3}" -- "$REPEAT/blocking" "$1" && assert_equal "$(cat stdout)" "$1" &&
        events "map(select(.thread == 1 and any(.stack[]; . == \"block\"))) | $2" --kind=wait --stacks
}

# is_woken WAY:REASON. The other thread naps for 2 ms, and each runs a few thousand instructions.
is_woken() {
    assert_equal "$(waits_of "${1%:*}" '.[0] | [.name, .waker_thread, any(.waker_stack[]?; . == "wake"),
        .nanoseconds > 1900000 and .nanoseconds < 2500000]')" "[\"${1#*:}\",2,true,true]" "$1" &&
        assert_equal "$(report '[.inputs[].kind | select(. == "unmodelled_wait")]')" "[]" "$1"
}

# times_out WAY:REASON. Of the 5 ms, a few microseconds may pass before the wait starts.
times_out() {
    assert_equal "$(waits_of "${1%:*}" 'map([.name, .ended_by,
        .nanoseconds > 4980000 and .nanoseconds < 5020000])')" "[[\"${1#*:}\",\"time\",true]]" "$1"
}

@test "futexes, and what is built on them" {
    for_each is_woken futex{,_bitset,_requeue,_wake_op}:futex {mutex,mutex_pi}:futex \
        {condition,semaphore,barrier}:futex
}

@test "a join is ended by the thread's end" {
    assert_equal "$(waits_of join 'map([.name, .ended_by, .waker_thread])')" '[["thread","thread",2]]'
}

@test "reading and accepting" {
    for_each is_woken pipe_{read,readv,close}:read socket_{recv,recvmsg}:read {eventfd_read,accept}:read
}

@test "writing" {
    for_each is_woken {pipe_write,socket_send,eventfd_write}:write
}

@test "the poll, select and epoll families" {
    for_each is_woken {poll,ppoll,select,pselect,epoll_wait,epoll_pwait}:poll
}

@test "waiting for a signal" {
    for_each is_woken {sigsuspend,sigtimedwait,pause}:signal
}

@test "sleeps, timers and time-outs last as long as was asked" {
    for_each times_out nanosleep:sleep sleep_until:sleep timerfd:read futex_timeout:futex \
        poll_timeout:poll select_timeout:poll epoll_timeout:poll sigtimedwait_timeout:signal
}

waits_for_child() {
    assert_equal "$(waits_of "$1" 'map([.name, .ended_by]) | unique')" '[["child","outside"]]' "$1"
}

@test "waiting for a child" {
    for_each waits_for_child wait4 waitid
}

goes_on_marked() {
    assert_equal "$(waits_of "$1" 'map(.name) | unique')" '["unmodelled"]' "$1" &&
        assert_equal "$(report 'any(.inputs[]; .kind == "unmodelled_wait" and
            any(.stack[]; . == "block"))')" true "the mark of $1"
}

@test "a wait that is not modelled goes on, and is marked" {
    for_each goes_on_marked flock fifo
}

@test "events and the report name the waker in words" {
    probe repeat/blocking pipe_read
    assert_contains "$("$VGT" events "$TRACE" --kind=wait --name=read)" \
        "ms, ended by thread 2 in write_byte > "
    assert_equal "$(report '.waits[] | select(.reason == "read") |
        [.thread, .count, .ended_by, .waker_thread, .waker_stack[-2]]')" '[1,1,"thread",2,"write_byte"]'
    "$VGT" report "$TRACE" | grep -E '^ +1 +read +1 +2\.[0-9]+ ms +thread 2 in write_byte'
}

@test "the report's waits add up to the events, and fit a screen" {
    probe repeat/prodcons
    local sums='group_by(.thread) | map([(map(.count // 1) | add), (map(.nanoseconds) | add)])'
    assert_equal "$(report ".waits | $sums")" "$(events "$sums" --kind=wait)"
    assert_equal "$(report '[.waits[].thread] | unique')" "[1,2,3,4,5]"
    assert_between "$("$VGT" report "$TRACE" | wc -l)" 30 56 "lines of the report"
}

@test "real time is charged to the call path that was blocked" {
    trace_of --wall-time=yes -- "$REPEAT/clocks" sleep
    local all
    all=$(report .wall_nanoseconds)
    assert_between "$(inclusive_cost 'measure_sleep;nap' wall_nanoseconds)" 300000000 "$all"
    assert_between "$(report '.waits[] | select(.reason == "sleep") | .wall_nanoseconds')" \
        300000000 "$all"
    assert_equal "$(sum_paths 1 wall_nanoseconds)" "$all"
    assert_equal "$(view tree .total --metric=wall_nanoseconds)" "$all"
    assert_equal "$(events 'map(select(.kind == "syscall") | .wall_nanoseconds) | add')" "$all"
}

@test "a view records real time when it needs it, and says so when a trace lacks it" {
    "$VGT" top --metric=wall_nanoseconds --format=json -- sleep 0.2 3>&- >json
    jq -e '.functions | any((.function | test("nanosleep")) and .self >= 200000000)' json
    trace_of -- true
    run -2 "$VGT" tree "$TRACE" --metric=wall_nanoseconds
    assert_contains "$output" "--wall-time=yes"
}
