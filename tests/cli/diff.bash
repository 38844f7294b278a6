# Shared by the tests of `vgt diff`, which start with `load helpers` and `load diff`.
# shellcheck shell=bash

CHANGES=$SOURCE/tests/probes/diff/changes.c

# compile PROGRAM [FLAG...]: a version of changes.c. Binding at once keeps the loader out of main.
compile() {
    mkdir -p "$(dirname "$1")"
    cc -fno-builtin -Wl,-z,now "${@:2}" -o "$1" "$CHANGES"
}

# trace NAME [OPTION...] -- PROGRAM ARG...: writes NAME.vgt, however the program ends.
trace() {
    "$VGT" record -q -o "$1.vgt" "${@:2}" >/dev/null 3>&- || [ -s "$1.vgt" ]
}

# version [FLAG...]: prints the path of that version's trace, which the file's tests share.
version() {
    local folder
    folder=$BATS_FILE_TMPDIR/$(cksum <<<"$*" | cut -d ' ' -f 1)
    if [ ! -e "$folder/trace.vgt" ]; then
        compile "$folder/program" "$@"
        (cd "$folder" && trace trace --env=clean -- ./program)
    fi
    echo "$folder/trace.vgt"
}

# compare OLD NEW [OPTION...]: leaves diff.json, and checks that every breakdown adds up.
compare() {
    "$VGT" diff "$@" --format=json >diff.json || return
    assert_equal "$(json '. as $diff | [
        {causes: ([.causes[].change, .remainder] | add)},
        (("owners", "phases", "libraries", "regions", "functions", "lines", "paths") as $key
            | select($diff[$key]) | {($key): ([$diff[$key][].change] | add // 0)}),
        {totals: .totals[.metric]}] | map(select(.[] != $diff.change))')" "[]" "sums that differ"
}

# json JQ_FILTER
json() {
    jq -rc "$1" diff.json
}

# assert_json JQ_FILTER EXPECTED
assert_json() {
    assert_equal "$(json "$1")" "$2" "$1" || fail "$(json '.findings[], .causes[]')"
}

# assert_status STATUS TEXT ARGUMENT...: of `vgt diff`, whose output must hold the text.
assert_status() {
    local seen=0 shown
    shown=$(COLUMNS=500 "$VGT" diff "${@:3}" 2>&1) || seen=$?
    assert_equal "$seen" "$1" "status of: ${*:3}" || fail "$shown" || return
    assert_contains "$shown" "$2"
}
