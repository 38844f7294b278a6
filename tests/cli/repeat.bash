# Shared by the repeat*.bats files, after helpers.bash.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variable is for those files

REPEAT=$PROBES/repeat

# trace_of [OPTION...] -- PROGRAM ARG...: as `record`, without the slow check that all adds up.
trace_of() {
    timeout -s KILL "$PATIENCE" "$VGT" record -o "$TRACE" -q "$@" >stdout 2>stderr 3>&- </dev/null ||
        fail "status $? from $*" "$(cat stderr)"
}

# trace_to FILE [OPTION...] -- PROGRAM ARG...: `TRACE=FILE trace_of` would add to its environment.
trace_to() {
    trace_of "${@:2}" && mv "$TRACE" "$1"
}

# output_of [OPTION...] -- PROGRAM ARG...
output_of() {
    trace_of "$@" && cat stdout
}

first_cpu() {
    sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status
}

# for_each CHECK ITEM...: tries them all, so that one failure hides no other.
for_each() {
    local item failed=()
    for item in "${@:2}"; do
        "$1" "$item" || failed+=("$item")
    done
    [ "${#failed[@]}" = 0 ] || fail "$1 failed for: ${failed[*]}"
}
