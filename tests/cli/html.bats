#!/usr/bin/env bats
# The command `vgt html`. The tests in tests/browser look at its pages.

load helpers

@test "a page is named after its trace, is the same every time, and refers to nothing outside" {
    probe count_exact
    run -0 "$VGT" html "$TRACE"
    assert_contains "$output" "wrote trace.vgt.html"
    "$VGT" html "$TRACE" -o - | cmp - trace.vgt.html
    run -1 grep -E '(src|href)="[^d]|https?://|@import' trace.vgt.html
    assert_contains "$(cat trace.vgt.html)" "ran 25,265 instructions"
}

@test "a program can be recorded for the page, and its output stays out of it" {
    "$VGT" html -o - -- sh -c 'echo from the $((6 * 7))' >page.html 2>stderr
    assert_equal "$(head -n 1 page.html)" "<!doctype html>"
    assert_contains "$(cat stderr)" "from the 42"
    "$VGT" html -- "$PROBES/count_exact"
    [ -s count_exact.vgt.html ]
}

@test "a page that cannot be written is refused before the program runs" {
    run -2 "$VGT" html -o missing/page.html -- touch ran
    assert_contains "$output" "missing/page.html: cannot create"
    run -2 "$VGT" html -o . -- touch ran
    assert_contains "$output" "is a folder"
    [ ! -e ran ]
}

@test "a page never replaces its trace, and a bad trace leaves the old page" {
    probe count_exact
    run -2 "$VGT" html "$TRACE" -o "./$TRACE"
    assert_contains "$output" "would overwrite it"
    is_sealed
    echo old >page.html
    echo nonsense >bad.vgt
    run -2 "$VGT" html bad.vgt "$TRACE" -o page.html
    assert_contains "$output" "bad.vgt"
    assert_equal "$(cat page.html)" old
    run -2 "$VGT" html "$TRACE" -o /dev/full
}

@test "wrong uses of html name the fault" {
    probe count_exact
    run -2 "$VGT" html
    assert_contains "$output" "name a trace file"
    run -2 "$VGT" html "$TRACE" "$TRACE" "$TRACE"
    assert_contains "$output" "two to compare"
    run -2 "$VGT" html "$TRACE" --metric=reads
    assert_contains "$output" "goes with two traces"
    run -2 "$VGT" html "$TRACE" --sauce
    assert_contains "$output" "unknown option '--sauce'"
    run -2 "$VGT" html "$TRACE" --max-events=0
    assert_contains "$output" "--max-events takes a whole number"
}

@test "a baseline can be the old side of a comparison, but has no page of its own" {
    probe count_exact
    "$VGT" baseline "$TRACE" -o base.vgt
    "$VGT" html base.vgt "$TRACE" -o page.html
    grep -q 'id="part-compare"' page.html
    run -2 "$VGT" html base.vgt
    assert_contains "$output" "is a baseline"
}
