# `vgt repeat`.
load helpers
load repeat

# repeat_exiting STATUS ARGUMENT...: leaves the document in `json`, and the program's output in `err`.
repeat_exiting() {
    local seen=0
    timeout -s KILL "$PATIENCE" "$VGT" repeat --format=json "${@:2}" >json 2>err 3>&- || seen=$?
    [ "$seen" = "$1" ] || fail "expected status $1, saw $seen" "$(cat json err)"
}

answer() {
    jq -rc "$1" json
}

@test "five identical runs are called identical, with the digest of a recording" {
    mkdir scratch
    TMPDIR=$PWD/scratch repeat_exiting 0 --env=clean -- "$REPEAT/spin" </dev/null
    trace_of --env=clean -- "$REPEAT/spin"
    assert_equal "$(answer '[.identical, (.runs | length), .digest]')" "[true,5,\"$(report .digest)\"]"
    assert_equal "$(cat err)" "$(cat stdout)" "the program's output, once"
    assert_equal "$(ls -A scratch)" ""
    assert_contains "$("$VGT" repeat -n2 -- true </dev/null)" "All 2 runs are identical"
    assert_equal "$("$VGT" repeat -n2 --format=xml -- echo '<' </dev/null 2>err |
        xmllint --xpath 'string(/repeat/identical)' -)" true
}

# names_the_input SOURCE:KIND
names_the_input() {
    repeat_exiting 1 -n 3 -- "$REPEAT/inputs" "${1%:*}" </dev/null &&
        assert_equal "$(answer '[.identical, .parting.difference, (.versions | length),
            (.likely_inputs[0] | .kind, .option, any(.stack[]; . == "take"))]')" \
            "[false,\"work\",2,\"${1#*:}\",\"--seed=N\",true]" "$1" &&
        assert_equal "$(answer 'all(.versions[]; any(.stack[]; . == "tell"))')" true "the place for $1"
}

@test "runs that part get the event, its call path, the input and the option" {
    for_each names_the_input getrandom:entropy date:date pid:pid
    PATH=${VGT%/*}:$PATH sh -c "$(answer '.next[0]') </dev/null" 3>&-
    run -1 "$VGT" repeat -- "$REPEAT/inputs" getrandom </dev/null
    assert_contains "$(xargs -d '\n' <<<"$output")" \
        "real entropy, in from_getrandom > getrandom; --seed=N pins it"
}

@test "the child that parts is named, rather than its parent" {
    repeat_exiting 1 -n 2 --seed=1 -- sh -c '/bin/true; cat log; echo more >>log' </dev/null
    assert_equal "$(answer .parting.process)" 3
    assert_equal "$(answer 'any(.differing_processes[]; .process == 2)')" false
}

@test "a file that changes between runs shows as a syscall with two results" {
    : >log
    repeat_exiting 1 -n 2 --seed=1 -- sh -c 'read -r _ <log; echo >>log' </dev/null
    assert_equal "$(answer '[.parting.difference, .likely_inputs[0].kind,
        (.versions[] | .name, .text[-3:])]')" \
        '["result","state","read","= 0","read","= 1"]'
}

@test "each run gets the same input from a file or a pipe, however large or late" {
    seq 300000 >numbers
    { read -r _ && repeat_exiting 0 -n 2 -- head -n 1; } <numbers
    assert_equal "$(cat err)" 2
    seq 1000 | repeat_exiting 0 -n 3 -- wc -l
    assert_equal "$(cat err)" 1000

    # How these split into reads is up to the kernel, so only the contents are checked.
    seq 300000 | "$VGT" repeat -n 2 -- tee -a large >/dev/null 3>&- || [ $? = 1 ]
    cat numbers numbers | cmp - large
    { sleep 1 && echo late; } | "$VGT" repeat -n 2 -- tee -a late >/dev/null 3>&- || [ $? = 1 ]
    assert_equal "$(xargs <late)" "late late"
}

@test "input that never ends, or never comes, holds nothing up" {
    { yes || true; } | repeat_exiting 0 -n 2 -- head -n 1
    mkfifo silent
    repeat_exiting 0 -n 2 -- true <>silent
}

@test "on a terminal, runs get no input and write to files" {
    script --quiet --return --command "'$VGT' repeat -n 2 -- readlink /dev/fd/0 >out" /dev/null \
        </dev/null 3>&-
    assert_equal "$(head -n 1 out)" /dev/null
    script --quiet --return --command "'$VGT' repeat -n 2 -- stat -L -c %F /dev/stdout" /dev/null \
        </dev/null >out 3>&-
    assert_contains "$(head -n 1 out)" "regular empty file"
}

@test "equal work on different data is identical, with a notice" {
    repeat_exiting 0 -n 2 -- dd if=/dev/urandom bs=16 count=1 status=none </dev/null
    assert_contains "$(answer .notices)" "different output"
}

@test "traces from different set-ups show those differences first" {
    env -i A=1 "$VGT" record -q -o one -- /bin/true 3>&-
    env -i A=1 B=2 "$VGT" record -q -o two -- /bin/true 3>&-
    env -i A=1 "$VGT" record -q -o small --D1=4096,2,64 -- /bin/true 3>&-
    repeat_exiting 0 one one
    repeat_exiting 1 one one two
    assert_equal "$(answer '[.parting.run, (.setup_differences[0] | .name, .first, .other),
        .likely_inputs[0].option]')" \
        '[3,"number of variables","1","2","--env=clean"]'
    repeat_exiting 1 one small
    assert_equal "$(answer '[.parting.difference, (.setup_differences[] | .name, .other)]')" \
        '["memory","--D1","4096,2,64"]'
}

@test "what cannot be judged gets status 2" {
    repeat_exiting 2 -- ./no-such-program </dev/null
    assert_contains "$(cat err)" "did not start"
    repeat_exiting 2 -n 1 -- true </dev/null
    repeat_exiting 2 --seed=many -- true </dev/null
    repeat_exiting 2 -- "$PROBES/killed" outside </dev/null
    assert_contains "$(cat err)" "cut short"
    trace_of -- true
    repeat_exiting 2 "$TRACE"
    repeat_exiting 2 "$TRACE" missing
    assert_equal "$(cat json)" ""
}

@test "SIGTERM ends the series, even if the program exits in good order" {
    local vgt status=0
    mkfifo never
    "$VGT" repeat -- sh -c 'trap "exit 0" TERM; echo $$ >>runs; read -r _' <>never 2>err 3>&- &
    vgt=$!
    wait_until test -s runs
    wait_until is_asleep "$(cat runs)"
    kill -TERM "$vgt"
    wait "$vgt" || status=$?
    assert_equal "$status $(wc -l <runs)" "2 1" "status and runs"
    assert_contains "$(cat err)" interrupted
}
