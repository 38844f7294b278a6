# The views as users run them, on real recordings.
load helpers

METRICS=(instructions rep_iterations reads writes i1_misses d1_misses ll_misses cycles pages
    syscalls signals)
ESCAPE=$'\033'

# assert_refused MESSAGE ARGUMENT...: one line on standard error, nothing else, and status 2.
assert_refused() {
    local seen=0
    "$VGT" "${@:2}" >out 2>err || seen=$?
    assert_equal "$seen" 2 "status of vgt ${*:2}" || return
    assert_equal "$(cat out)" "" "standard output" || return
    assert_equal "$(wc -l <err)" 1 "lines of $(cat err)" || return
    assert_contains "$(cat err)" "$1"
}

# on_terminal COMMAND: runs a shell command with a terminal for its output. Standard error, where a
# slow machine would show progress, goes to a file.
on_terminal() {
    TERM=xterm script --quiet --return --command "$1 2>err" /dev/null </dev/null 3>&-
}

@test "every command has help with examples, and there is a version" {
    local command commands
    commands=$("$VGT" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    assert_contains "$commands" report
    for command in $commands; do
        assert_contains "$("$VGT" "$command" --help | sed -n '/^Examples:/,$p')" "vgt $command "
    done
    [[ $("$VGT" --version) =~ ^vgt\ [0-9]+\.[0-9]+ ]]
}

@test "the overview fits 80 columns" {
    assert_between "$("$VGT" --help | wc -L)" 60 80
}

@test "a baseline that cannot be written is refused before the program runs" {
    assert_refused "cannot create" baseline -o missing/base.vgt -- touch ran
    [ ! -e ran ]
}

@test "--at takes a share of the run, and a column of no lines is left out" {
    probe lifecycle_static_stripped
    assert_equal "$(view stacks .instruction --at=50%)" $(($(total instructions) / 2))
    assert_lacks "$("$VGT" stacks "$TRACE" --at=50% | grep '^frame')" " line "
}

@test "the heap's overview says so if all was freed" {
    echo 'int main(void) { __builtin_free(__builtin_malloc(9)); }' >tidy.c
    cc -o tidy tidy.c
    record -- ./tidy
    assert_contains "$("$VGT" heap "$TRACE")" "Nothing was still live at exit."
}

@test "a file that cannot be read gets one message and status 2" {
    probe count_exact
    : >empty
    { head -c 8 "$TRACE" && printf '\177' && tail -c +10 "$TRACE"; } >newer
    { head -c 60 "$TRACE" && printf 'damage' && tail -c +67 "$TRACE"; } >corrupt
    mkfifo pipe
    assert_refused "missing: cannot open: No such file" report missing
    assert_refused "empty: the file is empty" top empty
    assert_refused "not a vgtimeline trace" tree "$VGT"
    assert_refused "run \`vgt top -- sh\`" top sh
    assert_refused "needs a newer vgt" events newer
    assert_refused "corrupt: the trace is corrupt" export --to=folded corrupt
    assert_refused "a folder" report .
    assert_refused "not a regular file" report pipe
    assert_refused 'a\x1bb: cannot open' report "a${ESCAPE}b"
}

@test "a truncated file opens with a notice" {
    probe count_exact
    truncate --size=-1 "$TRACE"
    assert_equal "$(report '[.complete, .totals.instructions]')" "[false,25265]"
    assert_contains "$("$VGT" top "$TRACE")" "cut short"
    assert_contains "$(folded 2>&1 >/dev/null)" "cut short"
}

@test "bad usage, and selectors that match nothing, get status 2" {
    probe recursion_deep direct 10
    assert_refused "no command 'reprot'" reprot "$TRACE"
    assert_refused "name one trace file" report
    assert_refused "unknown option '--frob'" report "$TRACE" --frob
    assert_refused "text, json or xml" report "$TRACE" --format=yaml
    assert_refused "no metric 'time'" top "$TRACE" --metric=time
    assert_refused "near names: bottom" top "$TRACE" --function=botom
    assert_refused "no calls and no instructions in phase loader" top "$TRACE" -f bottom --phase=loader
    assert_refused "nothing was recorded in thread 9" tree "$TRACE" --thread=9
    assert_refused "nothing was recorded in process 2" export "$TRACE" --to=folded --process=2
    assert_refused "no event matches" events "$TRACE" --kind=signal
    assert_refused "do not apply" top "$TRACE" --by=instruction --phase=main
    assert_refused "percentage" tree "$TRACE" --threshold=nan
    assert_refused "--to takes folded" export "$TRACE" --to=pdf
}

@test "a full disk fails every format" {
    probe count_exact
    local arguments seen
    for arguments in report "top --format=json" "events --format=xml" "export --to=folded"; do
        seen=0
        # shellcheck disable=SC2086 # the arguments are meant to be split
        "$VGT" $arguments "$TRACE" >/dev/full 2>err || seen=$?
        assert_equal "$seen: $(cat err)" "2: vgt: cannot write the output: No space left on device"
    done
    assert_refused "No space left" export "$TRACE" --to=folded -o /dev/full
}

@test "fib(24) is one row with 150,049 calls" {
    cat >fib.c <<'END'
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int main(void) { return fib(24) != 46368; }
END
    cc -O0 -o fib fib.c
    record -- ./fib
    assert_equal "$(view top '[.functions[] | select(.function == "fib") | .calls, .self == .inclusive]')" \
        "[150049,true]"
    assert_equal "$(view top '.total as $total | all(.functions[]; .inclusive <= $total)')" true
    assert_equal "$(view top '[.callers[] | [.function, .calls]] | sort' --function=fib)" \
        '[["fib",150048],["main",1]]'
    assert_equal "$(view tree '[.nodes[] | select(.function == "fib") | .calls]')" "[150049]"
    assert_between "$(view tree '.nodes | length')" 10 50 "rows of the default tree"
}

@test "costs by instruction and by path agree for every function" {
    probe unwind_throw
    local metric sums='map(select(.self > 0)) | group_by(.signature, .object)
        | map([.[0].signature, (map(.self) | add)])'
    for metric in "${METRICS[@]}"; do
        assert_equal "$(view top ".instructions | $sums" --by=instruction --metric="$metric")" \
            "$(view top ".functions | $sums" --metric="$metric")" "$metric"
    done
}

@test "objects, trees and selections add up" {
    probe spawn
    local all phase process direction
    all=$(total instructions)
    assert_equal "$(view top '[.objects[].self] | add' --by=object)" "$all"
    for direction in --depth=9 --bottom-up; do
        assert_equal "$(view tree '[.nodes[] | select(.depth == 0) | .inclusive // .self] | add' \
            "$direction")" "$all"
    done
    for phase in loader constructors main exit; do
        assert_equal "$(view top '[.functions[].self] | add' --phase=$phase)" "$(phase_total $phase)"
    done
    for process in 1 2 3 4; do
        assert_equal "$(view tree .total --process=$process)" \
            "$(report ".processes[$process - 1].instructions")"
    done
}

@test "events show decoded syscalls, and filters narrow them" {
    record_exiting 1 -- cat /no/such/file
    local call='openat(AT_FDCWD, "/no/such/file", O_RDONLY) = -1 ENOENT (No such file or directory)'
    assert_contains "$("$VGT" events "$TRACE")" "$call"
    assert_equal "$(view events '.events[].text' --failed --name=openat --phase=main)" "$call"
    assert_equal "$(view events '[.events[] | select(.vdso == false)] | length' --kind=syscall)" \
        "$(total syscalls)"
    local time
    time=$(view events '.events[0].instructions' --failed --name=openat --phase=main)
    assert_equal "$(view events '.events[].text' --from="$time" --up-to="$time")" "$call"
    assert_equal "$(view events '.events[].text' --from="$time" --to="$time")" "$call"
    assert_contains "$(view events '.events[0].stack' --stacks --from="$time")" open
}

@test "odd names stay text in every format" {
    probe odd_names
    local name
    for name in report top tree events; do
        "$VGT" $name "$TRACE" --format=json | jq -e '.schema == 1' >/dev/null
        assert_equal "$("$VGT" $name "$TRACE" --format=xml | xmllint --xpath "string(/$name/schema)" -)" 1
    done
    "$VGT" top "$TRACE" --rows=0 --phase=main >text
    assert_contains "$(cat text)" "<script>"
    run ! grep '[^ -~]' text
    assert_equal "$("$VGT" top "$TRACE" --format=xml | xmllint --xpath 'count(//functions/item)' -)" \
        "$(view top '.functions | length')"
}

@test "text fits the terminal unless full names are asked for" {
    probe unwind_throw
    local name
    for name in report top tree; do
        assert_between "$(COLUMNS=60 "$VGT" $name "$TRACE" | grep -v 'vgt ' | wc -L)" 40 60
    done
    assert_between "$(on_terminal "stty cols 70; NO_COLOR=1 '$VGT' report $TRACE" | tr -d '\r' | wc -L)" 50 70
    assert_lacks "$("$VGT" top "$TRACE" -n0)" "Guard::~Guard()"
    assert_contains "$("$VGT" top "$TRACE" -n0 --full-names)" "Guard::~Guard()"
}

@test "colour is only for terminals, and NO_COLOR turns it off" {
    probe count_exact
    assert_lacks "$("$VGT" report "$TRACE")" "$ESCAPE"
    assert_contains "$(on_terminal "NO_COLOR= '$VGT' report $TRACE")" "${ESCAPE}[1m"
    assert_lacks "$(on_terminal "NO_COLOR=1 '$VGT' report $TRACE")" "$ESCAPE"
    assert_lacks "$(on_terminal "NO_COLOR= '$VGT' report --format=json $TRACE")" "$ESCAPE"
}

@test "the commands that a view suggests work" {
    TRACE="my trace's.vgt"
    probe unwind_throw
    local name command
    for name in report top tree events; do
        view $name '.next[]' >commands
        [ -s commands ]
        while read -r command; do
            PATH=${VGT%/*}:$PATH sh -c "$command" >/dev/null
        done <commands
    done
}

@test "a view records a program itself, and keeps its output out of the document" {
    mkdir scratch
    TMPDIR=$PWD/scratch "$VGT" report --format=json --D1=4096,2,64 -- sh -c 'echo hello; exit 3' \
        >json 2>err
    assert_equal "$(jq -c '[.processes[0].status, .caches[1].bytes]' json)" "[3,4096]"
    assert_equal "$(cat err)" hello
    assert_equal "$(ls -A scratch)" ""
    assert_equal "$("$VGT" top -- echo hello | head -n 1)" hello
    run -2 "$VGT" report -- ./no-such-program
}

@test "a shell reads the next command's words as they were given" {
    local words=('\d+' "it's\\" $'tab\t1' 'two words') next
    next=$("$VGT" top -- true "${words[@]}" | sed -n 's/^Next: .* -- true //p')
    assert_equal "$(eval "printf '<%s>' $next")" "$(printf '<%s>' "${words[@]}")"
}
