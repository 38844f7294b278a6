# Shared by the tests of `vgt signatures` and `vgt check`.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the bats files

RULES=$PROBES/rules
RULES_SOURCE=$SOURCE/tests/probes/rules

# record_once NAME...: for setup_file. Each trace is then $BATS_FILE_TMPDIR/NAME.vgt.
record_once() {
    local name
    for name; do
        [ ! -x "$RULES/$name" ] ||
            "$VGT" record -q -o "$BATS_FILE_TMPDIR/$name.vgt" -- "$RULES/$name" \
                >"$BATS_FILE_TMPDIR/$name.out" 3>&- || return
    done
}

# trace_of NAME
trace_of() {
    echo "$BATS_FILE_TMPDIR/$1.vgt"
}

# check_exiting STATUS ARG...: leaves the JSON in check.json.
check_exiting() {
    local seen=0
    "$VGT" check --format=json "${@:2}" >check.json || seen=$?
    assert_equal "$seen" "$1" "status of check ${*:2}" || fail "$(jq .findings check.json)"
}

# checked JQ_FILTER
checked() {
    jq -rc "$1" check.json
}

# violations [LIST]: "function metric count" for each, sorted, between commas.
violations() {
    checked "[.${1:-violations}[] | \"\(.function) \(.metric) \(.count)\"] | sort | join(\", \")"
}

# signature FUNCTION JQ_FILTER ARG...
signature() {
    "$VGT" signatures --format=json "${@:3}" |
        jq -rc --arg name "$1" ".functions[] | select(.function == \$name) | $2"
}

# line_of FILE TEXT
line_of() {
    grep -nF "$2" "$RULES_SOURCE/$1" | cut -d: -f1
}

# write_rules ELEMENT...: into rules.xml, one on each line from the second.
write_rules() {
    printf '%s\n' '<rules version="1" builtin="no">' "$@" '</rules>' >rules.xml
}
