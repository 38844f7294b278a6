# `vgt record` and `vgt seal`.
load helpers

# Leaves $TRACE as the streams of a run that was killed before it could seal them.
record_unsealed() {
    mkfifo never
    VALGRIND_LIB=$BUILD/vg-timeline "$VALGRIND" --tool=vgtimeline -q --vgtimeline-out-file="$TRACE" \
        sh -c ': >started; read -r _ <never' 3>&- &
    local recorder=$!
    wait_until test -e started
    wait_until is_asleep "$recorder"
    kill -KILL "$recorder"
    wait "$recorder" || true
    rm never started
    if is_sealed; then
        fail "the trace is already sealed"
    fi
}

# Records a shell that waits until it is signalled, and sets $vgt to the recording's process.
start_waiting_program() {
    mkfifo never
    "$VGT" record -q -o "$TRACE" -- sh -c "$1"'; echo $$ >pid; read -r _ <never' 3>&- &
    vgt=$!
    wait_until test -s pid
    wait_until is_asleep "$(cat pid)"
}

@test "record passes on input, output and status" {
    run -7 "$VGT" record -q -o "$TRACE" sh -c 'tr a-z A-Z; exit 7' <<<"quiet"
    assert_equal "$output" QUIET
    is_sealed
}

@test "record dies of the program's signal" {
    run python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
        "$VGT" record -q -o "$TRACE" -- sh -c 'kill -USR1 $$'
    assert_equal "$output" "-$(kill -l USR1)"
    assert_equal "$(report '.processes[0].signal')" SIGUSR1
}

@test "the trace is named after the program's process, or exactly as asked" {
    local pid
    pid=$("$VGT" record -q -- sh -c 'echo $$')
    TRACE="vgtimeline.out.$pid" is_sealed
    "$VGT" record -q -o '100%p a.vgt' -- true
    TRACE='100%p a.vgt' is_sealed
}

@test "SIGTERM sent to vgt reaches the program" {
    local status=0
    start_waiting_program 'trap "exit 5" TERM'
    kill -TERM "$vgt"
    wait "$vgt" || status=$?
    assert_equal "$status $(report .complete)" "5 true"
}

@test "Ctrl-C ends the program, and leaves a complete trace" {
    local status=0
    mkfifo never
    { wait_until test -s pid && wait_until is_asleep "$(cat pid)" && printf '\003' &&
        wait_until is_sealed; } 3>&- |
        script --quiet --return --command \
            "exec env --default-signal=INT '$VGT' record -q -o $TRACE -- sh -c 'echo \$\$ >pid; exec cat never'" \
            /dev/null >/dev/null 3>&- || status=$?
    assert_equal "$status $(report '[.complete, .processes[0].signal]')" '130 [true,"SIGINT"]'
}

@test "record seals the trace of a program that was killed outright" {
    local status=0
    start_waiting_program :
    run -2 "$VGT" seal "$TRACE"
    assert_contains "$output" "still being recorded"
    kill -KILL "$(cat pid)"
    wait "$vgt" || status=$?
    assert_equal "$status $(report .complete)" "137 false"
    is_sealed
}

@test "sealing is silent, and keeps the report, the mode and a symbolic link" {
    record_unsealed
    local before inode
    before=$(report .)
    chmod 640 "$TRACE"
    ln -s "$TRACE" link
    run -0 env -i "$VGT" seal link
    assert_equal "$output" ""
    is_sealed
    assert_equal "$(report .)" "$before"
    assert_equal "$(stat -c %a "$TRACE") $(readlink link)" "640 $TRACE"

    inode=$(stat -c %i "$TRACE")
    "$VGT" seal "$TRACE"
    assert_equal "$(stat -c %i "$TRACE")" "$inode" "the file after a second seal"
}

@test "a seal that cannot be written leaves the streams and nothing else" {
    mkdir folder
    TRACE=folder/trace
    record_unsealed
    cp "$TRACE" copy
    run -2 prlimit --fsize=1000 "$VGT" seal "$TRACE"
    assert_contains "$output" "cannot write the sealed trace"
    cmp "$TRACE" copy
    assert_equal "$(ls -A folder)" trace
}

@test "another view's option is refused before the program runs" {
    run -2 "$VGT" memory --within=main -- touch ran
    assert_contains "$output" "does not take --within"
    [ ! -e ran ]
}
