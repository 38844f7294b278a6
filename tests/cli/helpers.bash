# Shared by the bats files, which start with `load helpers`. To run one by hand after `make check`:
#     VGT_BUILD=build bats tests/cli/counts.bats
#
# Each test runs in an empty folder of its own. The helpers work on the trace that $TRACE names.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the bats files

bats_require_minimum_version 1.5.0

SOURCE=$(realpath "$BATS_TEST_DIRNAME/../..")
BUILD=$(realpath "${VGT_BUILD:-$SOURCE/build}")
VGT=$BUILD/viewer-cli/vgt
PROBES=$BUILD/tests/probes/bin
VALGRIND=$(sed -n 's/^VALGRIND = //p' "$BUILD/Makefile")
TRACE=trace.vgt
# Seconds after which something is taken to hang. No sound run comes near, however busy the machine.
PATIENCE=300
export LC_ALL=C
# With `make -j check`, these name descriptors that bats has reused, and rustc and make would read them.
unset MAKEFLAGS MFLAGS

# A bats file with a setup of its own calls this from there.
enter_test_folder() {
    cd "$BATS_TEST_TMPDIR" || return
    ulimit -c 0
}

setup() {
    enter_test_folder
}

# ---- Assertions ----

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# assert_equal SEEN EXPECTED [WHAT]
assert_equal() {
    [ "$1" = "$2" ] || fail "${3:-value}: expected" "$2" "but saw" "$1"
}

# assert_between SEEN LOWEST HIGHEST [WHAT]
assert_between() {
    if ! { [ "$1" -ge "$2" ] && [ "$1" -le "$3" ]; }; then
        fail "${4:-value}: expected $2 to $3, but saw $1"
    fi
}

# assert_contains TEXT PART
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# assert_lacks TEXT PART
assert_lacks() {
    [[ $1 != *"$2"* ]] || fail "did not expect: $2" "in: $1"
}

# wait_until COMMAND...
wait_until() {
    local deadline=$((SECONDS + PATIENCE))
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "still not true: $*" || return
        sleep 0.05
    done
}

# is_asleep PID: it waits in the kernel. A recorded process has then written out what it has, and a
# shell will run a trap at once, which it may not if the signal comes just before its wait.
is_asleep() {
    grep -q '^State:.S' "/proc/$1/status"
}

# ---- Recording ----

# The recorder as Valgrind's users start it, without `vgt record`.
valgrind_vgtimeline() {
    VALGRIND_LIB=$BUILD/vg-timeline "$VALGRIND" --tool=vgtimeline "$@"
}

# record_exiting STATUS [OPTION...] -- PROGRAM ARG...
# Leaves the program's output in the files `stdout` and `stderr`, and checks that the trace adds up.
record_exiting() {
    local expected=$1 seen=0
    shift
    # Descriptor 3 is bats' own: a child that kept it would keep the suite waiting.
    timeout -s KILL "$PATIENCE" "$VGT" record -o "$TRACE" -q "$@" >stdout 2>stderr 3>&- || seen=$?
    [ "$seen" = "$expected" ] || fail "expected status $expected, saw $seen" "$(cat stderr)" || return
    assert_adds_up
}

# record [OPTION...] -- PROGRAM ARG...
record() {
    record_exiting 0 "$@"
}

# probe_exiting STATUS NAME ARG...: records a probe, with Valgrind checking our generated code.
probe_exiting() {
    record_exiting "$1" --sanity-level=2 -- "$PROBES/$2" "${@:3}"
}

# probe NAME ARG...
probe() {
    probe_exiting 0 "$@"
}

# ---- Reading ----

# view VIEW JQ_FILTER [OPTION...]
view() {
    local json
    json=$("$VGT" "$1" "$TRACE" --format=json "${@:3}") && jq -rc "$2" <<<"$json"
}

# report JQ_FILTER
report() {
    view report "$1"
}

# events JQ_FILTER [OPTION...]: applies the filter to the list of events.
events() {
    view events ".events | $1" "${@:2}"
}

# total METRIC
total() {
    report ".totals.$1"
}

# phase_total PHASE [METRIC]
phase_total() {
    report "[.phases[] | select(.name == \"$1\") | .${2:-instructions}] | add // 0"
}

# folded [METRIC]
folded() {
    "$VGT" export "$TRACE" --to=folded --metric="${1:-instructions}"
}

# sum_paths PATH_TEST [METRIC]: adds up the paths for which an awk condition holds. It sees `path`,
# as in ";outer;inner;", and `frames`, which is $FRAMES in the same form.
sum_paths() (
    set -o pipefail
    folded "${2:-}" | awk '
        BEGIN { frames = ";" ENVIRON["FRAMES"] ";" }
        { path = ";" substr($0, 1, length($0) - length($NF) - 1) ";" }
        '"$1"' { sum += $NF }
        END { printf "%.0f\n", sum }'
)

# self_cost 'outer;inner' [METRIC]: of the paths that end in these frames.
self_cost() {
    FRAMES=$1 sum_paths 'substr(path, length(path) - length(frames) + 1) == frames' "${2:-}"
}

# inclusive_cost 'outer;inner' [METRIC]: of the paths that hold these frames.
inclusive_cost() {
    FRAMES=$1 sum_paths 'index(path, frames)' "${2:-}"
}

# paths_to FUNCTION: the folded lines that end in it, for failure messages and closer checks.
paths_to() {
    folded | NAME=";$1 " awk 'index(";" $0, ENVIRON["NAME"] $NF)'
}

# assert_cost 'outer;inner' COST [METRIC]: the self cost of the paths that end in these frames.
assert_cost() {
    assert_equal "$(self_cost "$1" "${3:-}")" "$2" "${3:-instructions} of $1" ||
        fail "$(paths_to "${1##*;}" | head -n 20)"
}

# assert_only_path 'outer;inner' COST: as assert_cost, and `inner` runs nowhere else.
assert_only_path() {
    assert_cost "$1" "$2" && assert_cost "${1##*;}" "$2"
}

# assert_never_under ANCESTOR_REGEX FUNCTION: the function runs, but never below such a frame.
assert_never_under() {
    local paths
    paths=$(paths_to "$2")
    [ -n "$paths" ] || fail "$2 did not run" || return
    if grep -E "(^|;)($1);" <<<"$paths" >&2; then
        fail "$2 ran under $1"
    fi
}

# The state in the file's header, which vg-timeline/format/chunk.h describes.
is_sealed() {
    [ "$(head -c 16 "$TRACE" | tail -c 4)" = seal ]
}

# costs_by_function OPTION...: sums the rows of `top` for each function.
costs_by_function() (
    set -o pipefail
    "$VGT" top "$TRACE" --format=json "$@" |
        jq -r '(.functions // .instructions)[] | [.self, .object, .signature] | @tsv' |
        awk -F '\t' '$1 { sum[$2 " " $3] += $1 }
            END { for (name in sum) printf "%s %.0f\n", name, sum[name] }' | sort
)

# assert_instructions_match_paths METRIC: the recorder keeps the two breakdowns apart, so each
# checks the other.
assert_instructions_match_paths() {
    local from_paths from_instructions

    from_paths=$(costs_by_function --metric="$1") || return
    from_instructions=$(costs_by_function --metric="$1" --by=instruction) || return
    diff <(echo "$from_paths") <(echo "$from_instructions") ||
        fail "$1 by function: from paths (<) and from instructions (>)"
}

# Nothing missing: every breakdown adds up to the total, in every metric.
assert_adds_up() {
    local json metric expected
    json=$("$VGT" report "$TRACE" --format=json) || return
    assert_equal "$(jq -c '. as $report | [
            ("phases", "threads", "processes") as $part | .totals | to_entries[] | .key as $metric
            | {$part, $metric, total: .value, sum: ([$report[$part][][$metric]] | add // 0)}
            | select(.sum != .total)]' <<<"$json")" "[]" "parts that do not add up" || return

    while read -r metric expected; do
        assert_equal "$(sum_paths 1 "$metric" 2>/dev/null)" "$expected" "$metric over paths" ||
            return
    done < <(jq -r '.totals | to_entries[] | "\(.key) \(.value)"' <<<"$json")

    # Cycles depend on instructions, rep iterations and all misses.
    assert_instructions_match_paths cycles
}

# ---- The machine ----

# need_probe NAME: some probes are built only where their compiler is installed.
need_probe() {
    [ -x "$PROBES/$1" ] || skip "$1 was not built"
}

# need_programs NAME...
need_programs() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}
