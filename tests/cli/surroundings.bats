#!/usr/bin/env bats
# Recording in unusual surroundings. Ctrl-C and SIGTERM are in viewer_record.bats, a stack overflow
# in signals.bats, and a full disk in output.bats.
load helpers
load real_cases

need_root() {
    [ "$(id -u)" = 0 ] || skip "only root can change its user id"
    open_test_folder
    "${AS_NOBODY[@]}" test -x "$VGT" -a -x "$PWD" || skip "other users cannot reach the build"
}

assert_sound_trace() {
    assert_equal "$(report .complete)" true
    assert_adds_up
}

@test "closed standard streams stay closed, and take nothing of the trace" {
    # It tells which descriptors are open, and writes to all three.
    echo 'for fd in 0 1 2; do [ -e /proc/self/fd/$fd ] && open=$open$fd; echo junk >&$fd; done
        echo "$open" >open; exit 3' >script
    for closed in '2>&-' '>&-' '<&- >&- 2>&-'; do
        eval "sh script </dev/null &>/dev/null $closed" || true
        mv open expected
        for recorder in '"$VGT" record -o "$TRACE" --' 'valgrind_vgtimeline --vgtimeline-out-file="$TRACE"'; do
            status=0
            eval "$recorder sh script </dev/null &>/dev/null $closed" || status=$?
            assert_equal "$status $(cat open)" "3 $(cat expected)" "$recorder $closed"
            is_sealed
            assert_sound_trace
            rm open "$TRACE"
        done
    done
}

@test "a child can be started without a standard error" {
    run -0 "$VGT" record -q -o "$TRACE" -- sh -c '/bin/echo child 2>&-; echo $?'
    assert_equal "$output" $'child\n0'
    assert_sound_trace
}

@test "a program that closes its standard error does not get the summary in its next file" {
    run -0 "$VGT" record -o "$TRACE" -- sh -c 'exec 2>&-; exec 2>own; /bin/echo mine >&2'
    assert_equal "$(cat own)" mine
    assert_sound_trace
}

@test "in a read-only folder, views work, and recording needs a path that can be written" {
    local user=()
    if [ "$(id -u)" = 0 ]; then
        need_root
        user=("${AS_NOBODY[@]}")
    fi
    mkdir -m 555 closed
    mkdir -m 777 open
    cd closed
    run -1 "${user[@]}" "$VGT" record -q -- touch ../open/ran
    assert_contains "$output" "Permission denied"
    [ ! -e ../open/ran ]

    run -0 "${user[@]}" "$VGT" report -- "$PROBES/count_exact"
    assert_contains "$output" 25,265
    TRACE=../open/trace
    "${user[@]}" "$VGT" record -q -o "$TRACE" -- sh -c '/bin/true; :'
    is_sealed
    assert_sound_trace
}

@test "spaces in the paths of the program, its folder, the trace and temporary files" {
    mkdir 'a folder' 'temporary files'
    export TMPDIR="$PWD/temporary files"
    cp "$PROBES/count_exact" 'a folder/the program'
    cd 'a folder'
    TRACE='the trace'
    record -- sh -c 'cd / && "$0"; exit' "$PWD/the program"
    is_sealed
    assert_contains "$(report '.processes[1].command')" "a folder/the program'"
    assert_equal "$(report .complete)" true
    assert_contains "$("$VGT" report "$TRACE")" "vgt tree 'the trace'"
    assert_equal "$(ls -A "$TMPDIR")" ""
}

@test "a program that changes its user id is followed through fork and exec" {
    need_root
    record -- "${AS_NOBODY[@]}" sh -c 'id -un; "$0"; exit' "$PROBES/count_exact"
    assert_equal "$(cat stdout stderr)" nobody
    assert_equal "$(report '[.complete, (.processes | length)]')" '[true,3]'
    assert_contains "$(report '.processes[2].command')" count_exact
    is_sealed
    assert_equal "$(stat -c %U "$TRACE")" root
}

# start_meeting TRACE REDIRECTION: opening the FIFO waits for its other end. The seed pins the
# pid that a shell spells out for $PPID, at a cost that depends on its length.
start_meeting() {
    "$VGT" record -q --seed=1 -o "$1" -- sh -c ": $2meeting"'; exec "$0"' "$PROBES/count_exact" 3>&- &
}

@test "two recordings at once give the traces that each gives alone" {
    mkfifo meeting
    start_meeting writer '>'
    start_meeting reader '<'
    wait
    start_meeting writer_alone '>'
    : <meeting
    wait
    start_meeting reader_alone '<'
    : >meeting
    wait
    cmp writer writer_alone
    cmp reader reader_alone
    TRACE=reader assert_sound_trace
}

@test "processes that write one trace to a pipe take turns" {
    mkfifo pipe
    # Small reads keep the pipe full, so that every long write is interrupted.
    dd if=pipe of="$TRACE" bs=64 status=none 3>&- &
    "$VGT" record -q -o pipe -- sh -c 'for i in 1 2 3 4 5 6; do sort /dev/null & done; wait' 3>&-
    wait $!
    assert_equal "$(report '[.complete, (.processes | length)]')" '[true,7]'
    assert_adds_up
}
