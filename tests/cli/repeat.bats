# Traces repeat byte for byte. tests/slow/repeat_matrix is the long version.
# shellcheck disable=SC2154 # repeat_cases.bash sets case_words
load helpers
load repeat
load repeat_cases

teardown() {
    [ -z "${busy_loop:-}" ] || kill "$busy_loop"
}

start_busy_loop() {
    sh -c 'while :; do :; done' >/dev/null 2>&1 3>&- &
    busy_loop=$!
}

# Twice as it is, then on one CPU, unless the program asked how many there are.
repeats() {
    mkdir -p traces
    choose_case "$1" && record_case "$1" 1 traces/1 && record_case "$1" 2 traces/2 &&
        same_trace traces/1 traces/2 || return
    if [ "$(TRACE=traces/1 report 'any(.inputs[]; .kind == "cpus")')" = false ]; then
        record_case "$1" 4 traces/4 taskset -c "$(first_cpu)" && same_trace traces/1 traces/4
    fi
}

# Its output depends on the interleaving or on hash seeds, so it shows the same without the trace.
repeats_with_output() {
    repeats "$1" && cmp traces/1.out traces/2.out
}

@test "threads repeat, beside a busy loop and on one CPU" {
    start_busy_loop
    for_each repeats_with_output "${THREAD_CASES[@]}"
}

@test "clocks and timers repeat" {
    for_each repeats_with_output "${CLOCK_CASES[@]}"
}

@test "crashes, exec and odd waits end as they do natively, and repeat" {
    for_each repeats_with_output "${EDGE_CASES[@]}"
}

@test "Python and Perl repeat, with their hash tables" {
    need_programs "$PYTHON" perl
    for_each repeats_with_output dicts.py hashes.pl
}

@test "Python's threads repeat" {
    need_programs "$PYTHON"
    choose_case threads.py
    "$VGT" repeat -n 2 "${case_words[@]}" </dev/null 3>&-
}

@test "Rust's HashMap repeats" {
    need_probe repeat/hashmap
    repeats_with_output hashmap
}

@test "sort and xz repeat with two threads, and their output is right" {
    repeats sort
    assert_equal "$(TRACE=traces/1 report '.threads | length')" 2
    sort numbers | cmp - traces/1.out
    repeats xz
    assert_equal "$(TRACE=traces/1 report '.threads | length')" 3
    xz -d <traces/1.out | cmp - numbers
}

@test "with a seed, random.shuffle repeats" {
    need_programs "$PYTHON"
    repeats_with_output shuffle.py
}

@test "with a seed, a parent that waits for each child repeats" {
    for_each repeats_with_output children edges:fork
    choose_case edges:pshared
    record_case edges:pshared 1 "$TRACE"
}

@test "without a seed, each process has its own digest and a stable number" {
    local digests='[.processes[].digest]' first second
    trace_of -- sh -c "'$REPEAT/spin'; '$REPEAT/inputs' getrandom; :"
    first=$(report "$digests")
    trace_of -- sh -c "'$REPEAT/spin'; '$REPEAT/inputs' getrandom; :"
    second=$(report "$digests")
    assert_equal "$(jq 'unique | length' <<<"$first")" 3
    [ "$(jq '.[2]' <<<"$first")" != "$(jq '.[2]' <<<"$second")" ]
    assert_equal "$(report '[.processes[] | [.process, .parent]]')" '[[1,null],[2,1],[3,1]]'
}

@test "the trace does not depend on the output's name or the working directory's" {
    mkdir a a-much-longer-name
    (cd a && TRACE=../1 && trace_of -- "$REPEAT/prodcons")
    (cd a-much-longer-name && TRACE=../another-name.vgt && trace_of -- "$REPEAT/prodcons")
    same_trace 1 another-name.vgt
}

@test "the trace does not depend on where vgtimeline is installed" {
    local place="$PWD/some other place/that is much deeper"
    mkdir -p "$place/viewer-cli" "$place/vg-timeline"
    cp "$VGT" "$place/viewer-cli"
    cp -P "$BUILD"/vg-timeline/vg[tp]* "$place/vg-timeline"
    trace_to 1 -- env "$REPEAT/prodcons"
    VGT=$place/viewer-cli/vgt
    trace_to 2 -- env "$REPEAT/prodcons"
    same_trace 1 2
    assert_equal "$(cat stderr)" ""
}

@test "--env=clean repeats across environments, and keeps what it is asked to" {
    trace_to 1 --env=clean -- "$REPEAT/prodcons"
    EXTRA=$(seq 500) LC_ALL=POSIX trace_to 2 --env=clean -- "$REPEAT/prodcons"
    same_trace 1 2
    assert_equal "$(output_of --env=clean -- env | sort | xargs)" \
        "LC_ALL=C PATH=/usr/local/bin:/usr/bin:/bin"
    assert_equal "$(A=1 B=2 AB=3 output_of --env=clean --env-keep=A,B,UNSET -- env | sort | xargs)" \
        "A=1 B=2 LC_ALL=C PATH=/usr/local/bin:/usr/bin:/bin"
    assert_equal "$(report '.setup | [.env, .variable_count]')" '["clean",4]'
}

@test "by default the environment is the user's, with nothing added" {
    env -i A=1 "$VGT" record -q -o "$TRACE" -- /usr/bin/env >stdout 3>&-
    assert_equal "$(cat stdout)" A=1
}

@test "real durations change the file, but no digest" {
    local digests='[.digest, .processes[].digest]'
    trace_to plain -- "$REPEAT/pipes"
    trace_to timed --wall-time=yes -- "$REPEAT/pipes"
    run ! cmp plain timed
    assert_equal "$(TRACE=timed report "$digests")" "$(TRACE=plain report "$digests")"
}
