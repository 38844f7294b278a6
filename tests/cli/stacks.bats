#!/usr/bin/env bats
# The stack at an instruction, and random pauses.

load helpers

# at N JQ_FILTER [OPTION...]
at() {
    view stacks "$2" --at="$1" "${@:3}"
}

@test "a call's first and last instruction are in it, and their neighbours are not" {
    probe regions/requests
    local start from to
    start=$(view regions '.regions[0].slowest_start')
    read -r from to < <(at $((start + 25000)) '.frames[0] | "\(.from) \(.to)"')
    assert_equal $((to - from + 1)) 50000
    assert_equal "$(at "$from" '[.frames[:4][].function]')" '["rebuild_cache","serve","serve_all","main"]'
    assert_equal "$(at "$to" '.frames[0].function')" rebuild_cache
    assert_equal "$(at $((from - 1)) '.frames[0].function')" serve
    assert_equal "$(at $((to + 1)) '.frames[0].function')" serve
}

@test "a syscall's instruction has its whole stack, even without slices" {
    record --slices=0 -- "$PROBES/regions/requests"
    local instruction
    instruction=$(events '.[0].instructions' --name=getppid)
    assert_equal "$(at "$instruction" '[.resolution, .frames[:2][].function]')" '[1,"getppid","serve"]'
    run -2 "$VGT" stacks "$TRACE" --at=$((instruction - 100))
    assert_contains "$output" "--slices=0"
}

@test "a call no shorter than the stated resolution is never missing" {
    record --slices=100 -- "$PROBES/regions/requests"
    local start
    start=$(view regions '.regions[0].slowest_start')
    assert_between "$(at $((start + 25000)) .resolution)" 32 50000
    assert_equal "$(at $((start + 25000)) '.frames[0].function')" rebuild_cache
    run -2 "$VGT" stacks "$TRACE" --at=$(($(total instructions) + 1))
}

@test "stacks are right in coroutines, and for a thread that waits" {
    probe coroutines
    local json
    json=$(for step in {1..12}; do at $(($(total instructions) - step * 50000)) '[.frames[].function]'; done)
    assert_contains "$json" '["work_b","step_b","body_b"'
    assert_contains "$json" '["work_main","schedule","main"'
    assert_equal "$(jq -sc 'map(select(index("body_b") and index("schedule")))' <<<"$json")" "[]"

    probe regions/requests threads
    local start
    start=$(view regions '.regions[0].slowest_start' --thread=4)
    assert_equal "$(at $((start + 2000)) .thread)" 4
    assert_contains "$(at $((start + 2000)) '[.frames[].function]' --thread=1)" pthread_join
}

@test "pauses estimate each line's share, and its exact share is arithmetic" {
    probe regions/requests
    local line
    line=$(view stacks '.total as $total | .lines[] | select(.callee == "outside")
        | [(.exact * $total | round), (.estimate - .exact | fabs) < 0.02, .low < .estimate, .estimate < .high]' --pauses=10000)
    assert_equal "$line" "[400000,true,true,true]"
    assert_equal "$(view stacks '[.stacks[].pauses] | add' --pauses=77)" 77
    assert_equal "$(view stacks . --seed=5)" "$(view stacks . --seed=5)"
    [ "$(view stacks .stacks --seed=5)" != "$(view stacks .stacks --seed=6)" ]
}

@test "the interval is Wilson's, and recursion stays within 100%" {
    probe recursion_deep direct 1000
    # 10 of 10 gives 10 / (10 + 1.96^2).
    assert_equal "$(view stacks '.lines[0] | [.pauses, (.low * 1000 | round), .high]' --pauses=10 --within=main)" "[10,722,1]"
    assert_equal "$(view stacks '[.lines[].exact] | max <= 1' --pauses=1000)" true
}

# record_sleeper PROGRAM ARG...: on a busy machine any syscall can take long, so this makes sure, from
# the events, that the sleep took nearly all of the real time.
record_sleeper() {
    record --wall-time=yes -- "$@" &&
        [ "$(events 'map(.wall_nanoseconds // 0) | max > 0.97 * add' --kind=syscall)" = true ]
}

@test "with wall time, pauses fall in blocked time" {
    wait_until record_sleeper sleep 0.5
    assert_contains "$(view stacks '.stacks[0] | [.pauses > 15, .stack[-1]]')" 'true,"clock_nanosleep"'
    assert_contains "$("$VGT" stacks "$TRACE" | grep -A1 '^pauses  stack')" '> clock_nanosleep'
    assert_lacks "$(view stacks .stacks --metric=instructions)" nanosleep
}

@test "pauses lead with the program's own line, not with the library's below it" {
    printf '#include <unistd.h>\nint main(void) { usleep(300000); }\n' >nap.c
    cc -g -o nap nap.c
    wait_until record_sleeper ./nap
    assert_contains "$(view stacks .findings)" "main calling usleep at nap.c:2"
}

@test "pauses blame no one callee for a line that calls several" {
    probe regions/two_calls
    run -0 "$VGT" stacks "$TRACE" --within=main --pauses=1000
    assert_contains "$output" "main calling several functions"
    assert_equal "$(view stacks '.lines[] | select(.function == "main") | .callee' --within=main)" null
}
