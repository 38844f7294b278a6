#!/usr/bin/env bats
# The trace file, and what happens to it when things go wrong.
load helpers

teardown() {
    [ -z "${recording:-}" ] || kill -KILL "$recording" || true
}

@test "plain valgrind writes one sealed vgtimeline.out.PID, and says what to run next" {
    valgrind_vgtimeline sh -c 'echo $$; /bin/true; :' >stdout 2>stderr
    TRACE=vgtimeline.out.$(cat stdout)
    assert_equal "$(echo vgtimeline.out.*)" "$TRACE"
    is_sealed
    assert_adds_up
    assert_equal "$(grep -c "vgt report .*$TRACE" stderr)" 1
}

@test "the summary has the total, and -q silences it" {
    run -0 valgrind_vgtimeline --vgtimeline-out-file="$TRACE" "$PROBES/count_exact"
    assert_contains "$output" 25,265
    run -0 valgrind_vgtimeline -q --vgtimeline-out-file="$TRACE" "$PROBES/count_exact"
    assert_equal "$output" ""
    assert_equal "$(total instructions)" 25265 # not twice that: the old trace is replaced
}

@test "an output path with spaces and a percent sign" {
    mkdir 'a folder'
    TRACE='a folder/100%p.vgt'
    probe spawn
    assert_cost in_spawn 4000
}

@test "an output path that cannot be written fails before the program starts" {
    # Where we may, use a copy of the device, so that no fault can replace the real one.
    mknod full c 1 7 || ln -s /dev/full full
    for path in missing/trace.vgt . full; do
        run ! valgrind_vgtimeline -q --vgtimeline-out-file="$path" touch ran
        assert_contains "$output" "$path"
        run ! "$VGT" record -q -o "$path" -- touch ran
        assert_contains "$output" "$path"
        [ ! -e ran ]
    done
    [ -c full ]
}

assert_stopped_by_full_disk() {
    assert_between "$status" 1 125
    assert_contains "$output" "$TRACE"
    assert_equal "$(report .complete)" false
    assert_adds_up
}

@test "a disk that fills up gives a message and a failing status" {
    mkdir small
    unshare=(unshare --mount)
    [ "$(id -u)" = 0 ] || unshare+=(--map-root-user)
    "${unshare[@]}" mount -t tmpfs tmpfs small || skip "cannot mount a tmpfs"
    run "${unshare[@]}" sh -c 'mount -t tmpfs -o size=256k tmpfs small || exit 0
        "$@"; status=$?; cp small/* .; exit $status' \
        sh "$VGT" record -q -o "small/$TRACE" -- "$PROBES/syscall_storm"
    assert_stopped_by_full_disk
}

@test "a limit on file size gives a message and a failing status" {
    run prlimit --fsize=262144 "$VGT" record -q -o "$TRACE" -- "$PROBES/syscall_storm"
    assert_stopped_by_full_disk
}

has_run() {
    [ "$(self_cost "$1" 2>/dev/null)" -ge "$2" ] 2>/dev/null
}

start_never_ending() {
    VALGRIND_LIB=$BUILD/vg-timeline "$VALGRIND" --tool=vgtimeline -q \
        --vgtimeline-out-file="$TRACE" "$PROBES/never_ends" "$1" >stdout 2>stderr 3>&- &
    recording=$!
    wait_until has_run before_the_end 1000000
}

kill_and_assert_cut_short() {
    kill -KILL "$recording"
    wait "$recording" || true
    recording=
    assert_equal "$(report .complete)" false
    assert_contains "$("$VGT" report "$TRACE" 2>&1)" "cut short"
    assert_only_path 'main;before_the_end' 1000000
    assert_adds_up
}

@test "SIGKILL while busy leaves a readable trace" {
    start_never_ending busy
    wait_until has_run spinning 1000000
    kill_and_assert_cut_short
}

@test "SIGKILL while reading an empty pipe leaves the work before it" {
    start_never_ending read
    kill_and_assert_cut_short
}

@test "SIGKILL while writing to a full pipe leaves the work before it" {
    start_never_ending write
    kill_and_assert_cut_short
}

@test "SIGKILL while asleep leaves the work before it" {
    start_never_ending sleep
    kill_and_assert_cut_short
}

@test "SIGKILL while waiting for a lock leaves the work before it" {
    start_never_ending lock
    kill_and_assert_cut_short
}

@test "SIGKILL while opening a FIFO leaves the work before it" {
    start_never_ending fifo
    kill_and_assert_cut_short
}

@test "a second recording to a file that is being written is refused" {
    start_never_ending sleep
    run ! "$VGT" record -q -o "$TRACE" -- touch ran
    assert_contains "$output" "$TRACE"
    [ ! -e ran ]
    kill_and_assert_cut_short
}

assert_descriptor_is_safe() {
    ulimit -n 256
    native=$("$PROBES/descriptors" "$1" 3>&-)
    rm own
    probe descriptors "$1"
    assert_equal "$(cat stdout)" "$native"
    assert_equal "$(cat -v own)" mine
    assert_only_path 'main;afterwards' 2000
    assert_equal "$(report .complete)" true
}

@test "close cannot take the recorder's descriptor" {
    assert_descriptor_is_safe close
}

@test "close_range cannot take the recorder's descriptor" {
    assert_descriptor_is_safe close_range
}

@test "dup2 cannot take the recorder's descriptor" {
    assert_descriptor_is_safe dup2
}

@test "dup3 cannot take the recorder's descriptor" {
    assert_descriptor_is_safe dup3
}

@test "the trace holds no buffer contents and no environment values" {
    echo secret-in-a-file >input
    # Without a viewer to seal it, the file stays uncompressed.
    mkdir tool
    cp "$BUILD"/vg-timeline/*-amd64-linux* tool
    SECRET=secret-in-the-environment VALGRIND_LIB=$PWD/tool PATH=/nonexistent \
        "$VALGRIND" --tool=vgtimeline --vgtimeline-out-file="$TRACE" \
        /bin/sh -c '/bin/cat input | /bin/cat'
    run ! is_sealed
    assert_equal "$(report .complete)" true
    grep -aq /bin/cat "$TRACE"
    assert_equal "$(grep -ac secret-in "$TRACE")" 0
}
