#!/usr/bin/env bats
# vgt signatures. The probes' function names state their classes.
load helpers
load rules

BUILDS=(classes_O0 classes_O2 classes_static classes_clang)

setup_file() {
    record_once "${BUILDS[@]}" functors_O0 functors_O2 keys client
}

# misnamed ARG...: the functions whose class is not the one in their name, and how many were seen.
misnamed() {
    "$VGT" signatures --format=json "$@" | jq -r '
        [.functions[] | select(.function | test("^(keys::)?(low|medium|high)_[a-z_]+$"))]
        | (map(select(.class as $class | .function | test("^(keys::)?" + $class) | not)
               | "\(.function)=\(.class)") | sort) + ["of \(length)"] | join(" ")'
}

@test "a run gives each C function its class, however it was built" {
    local count build
    count=$(grep -cE '^APART [a-z *]+(low|medium|high)_.*\)$' "$RULES_SOURCE/classes.c")
    for build in "${BUILDS[@]}"; do
        [ -x "$RULES/$build" ] || continue
        assert_equal "$(misnamed "$(trace_of "$build")")" "of $count" "$build"
    done
}

@test "the file gives the same classes, except where only a run can tell" {
    local build differing="low_branch_not_taken=medium low_exits_on_request=medium"
    differing+=" low_never_requests=medium medium_emptied_cache=low medium_through_pointer=unknown of"
    for build in "${BUILDS[@]}"; do
        [ -x "$RULES/$build" ] || continue
        [[ $(misnamed "$RULES/$build") == "$differing "* ]] || fail "$build: $(misnamed "$RULES/$build")"
    done
}

@test "C++ statics, call_once, throws and factories are low, in a run and in the file" {
    local build input
    for build in functors_O0 functors_O2; do
        for input in "$(trace_of $build)" "$RULES/$build"; do
            assert_equal "$(misnamed "$input")" "of 4" "$input"
        done
    done
    assert_equal "$(signature makes_unique '[.class, .allocs]' "$(trace_of functors_O2)")" '["low",10]'
    assert_equal "$(signature makes_unique .class "$RULES/functors_O2")" low
}

@test "Rust's OnceLock and panics are low, and its inlined locks count" {
    need_probe rules/keys
    assert_equal "$(misnamed "$(trace_of keys)")" "of 2"
    assert_equal "$(misnamed "$RULES/keys")" "of 2"
    assert_equal "$(signature keys::low_once .allocs_set_aside "$(trace_of keys)")" 1
    assert_equal "$(signature keys::medium_locks .locks "$(trace_of keys)")" 300
}

@test "complexities are 1 + log10 of the counts, and the histogram holds every function" {
    TRACE=$(trace_of classes_O2)
    local figures='[.allocs, .allocs_complexity, .allocs_sites, .locks_complexity, .syscalls_complexity]'
    assert_equal "$(signature medium_loop "$figures" "$TRACE")" '[1000,4,1,0,0]'
    assert_equal "$(signature medium_same_sites "$figures" "$TRACE")" '[80,2.9,4,0,0]'
    assert_equal "$(signature medium_rare_input "$figures" "$TRACE")" '[1,1,1,0,0]'
    assert_equal "$(signature medium_lock "$figures" "$TRACE")" '[0,0,0,2,0]'
    assert_equal "$(signature high_five_syscalls "$figures" "$TRACE")" '[0,0,0,0,2.7]'
    # 100 calls each of malloc and free take some thousands of instructions.
    assert_between "$(signature medium_loop .cycles_magnitude "$TRACE")" 3 4
    assert_between "$(signature low_arithmetic .cycles_magnitude "$TRACE")" 0 1
    assert_equal "$(view signatures '(.functions | length) as $all | [([.histogram[].allocs] | add),
        ([.histogram[].syscalls] | add), .low + .medium + .high + .unknown] | map(. - $all)')" '[0,0,0]'
}

@test "the functions of a cycle share their signature" {
    local name
    for name in high_cycle_outer high_cycle_inner; do
        assert_equal "$(signature $name '[.allocs, .allocs_sites]' "$(trace_of classes_O0)")" '[50,5]'
        assert_equal "$(signature $name '[.allocs, .allocs_sites]' "$RULES/classes_O0")" '[5,5]'
    done
}

@test "thresholds can be set" {
    TRACE=$(trace_of classes_O2)
    assert_equal "$(signature medium_four_sites .class "$TRACE" --site-threshold=4)" high
    assert_equal "$(signature high_five_sites .class "$TRACE" --site-threshold=allocs=6)" medium
    assert_equal "$(signature high_five_syscalls .class "$TRACE" --site-threshold=allocs=6)" high
    write_rules '<thresholds syscalls="6"/>'
    assert_equal "$(signature high_five_syscalls .class "$RULES/classes_O2" --rules=rules.xml)" medium
}

@test "work that is set aside can be shown" {
    TRACE=$(trace_of classes_O2)
    assert_equal "$(signature low_flag_set_by_callee '[.allocs, .allocs_set_aside]' "$TRACE")" '[0,8]'
    assert_equal "$(signature low_flag_set_by_callee '[.class, .allocs]' "$TRACE" --count=once)" \
        '["medium",8]'
    assert_equal "$(signature low_flag_set_by_callee .class "$TRACE" --count=failing)" low
    assert_equal "$(signature low_throws '.allocs > 0' "$(trace_of functors_O2)" --count=failing)" true
    assert_equal "$(signature low_dies_on_error .allocs_class "$RULES/classes_O2" --count=failing)" high
}

@test "a trace fills in indirect calls, if it is of the same build" {
    assert_equal "$(signature medium_through_pointer '[.class, .allocs_sites, .unknown_calls]' \
        "$RULES/classes_O2" "$(trace_of classes_O2)")" '["medium",4,0]'
    run -2 "$VGT" signatures "$RULES/classes_O2" "$(trace_of classes_O0)"
    assert_contains "$output" "did not run in the trace"
}

@test "several traces add up" {
    TRACE=$(trace_of classes_O2)
    assert_equal "$(signature medium_loop '[.allocs, .allocs_sites, .calls]' "$TRACE" "$TRACE")" \
        '[2000,1,20]'
}

@test "a trace gives the same classes after its program is gone" {
    cp "$RULES/classes_O2" program
    record -- ./program
    rm program
    [[ $(misnamed "$TRACE") == "of "* ]] || fail "$(misnamed "$TRACE")"
}

@test "analysis goes through the PLT, or stops at a library's saved signatures" {
    local classes='[.functions[] | select(.function | test("^(creates|saves|gives_up)$"))
        | [.function, .class, .allocs, .allocs_sites]] | sort'
    local expected='[["creates","low",1,1],["gives_up","low",0,0],["saves","medium",2,2]]'
    TRACE=$RULES/client
    assert_equal "$(view signatures "$classes")" "$expected"

    "$VGT" signatures "$RULES/libstore.so" --save=store.xml >/dev/null
    xmllint --noout --schema "$SOURCE/viewer-cli/schemas/signatures.xsd" store.xml
    cp "$RULES/client" .
    TRACE=client
    assert_contains "$(view signatures .notices)" "libstore.so was not found"
    assert_equal "$(signature saves .class client)" unknown
    assert_equal "$(view signatures "$classes" --signatures=store.xml)" "$expected"

    # The file is believed, even where the library is there to read, and in a trace.
    sed -i 's/"store_put" allocs="2" allocs-sites="2"/"store_put" allocs="9" allocs-sites="9"/' store.xml
    write_rules '<library signatures="store.xml"/>'
    assert_equal "$(signature saves '[.class, .allocs]' "$RULES/client" --rules=rules.xml)" '["high",9]'
    assert_equal "$(signature saves .class "$(trace_of client)" --rules=rules.xml)" high
}

@test "all of libstdc++" {
    TRACE=$(c++ -print-file-name=libstdc++.so.6)
    "$VGT" signatures "$TRACE" --save=library.xml >/dev/null
    local exported
    exported=$(nm -D --defined-only "$TRACE" | awk '$2 ~ /[TWi]/ { sub(/@.*/, "", $3); print $3 }' | sort -u)
    assert_equal "$(sed -n 's/.*symbol="\([^"]*\)".*/\1/p' library.xml)" "$exported"
    # string::_M_create returns its block, and std::_Hash_bytes is arithmetic.
    assert_contains "$(grep 'IcSt11char_traitsIcESaIcEE9_M_createERmm' library.xml)" 'returns-block="true"'
    grep -F '<function symbol="_ZSt11_Hash_bytesPKvmm"/>' library.xml
}

@test "a file that is no linked amd64 program is refused" {
    cc -c "$RULES_SOURCE/store.c"
    run -2 "$VGT" signatures store.o
    assert_contains "$output" "no linked program"
    head -c 2000 "$RULES/client" >torn
    run -2 "$VGT" signatures torn
    assert_contains "$output" "torn: "
}

@test "the text fits 80 columns" {
    local input command
    for input in "$(trace_of functors_O2)" "$RULES/functors_O2"; do
        for command in signatures check; do
            COLUMNS=80 "$VGT" $command "$input" >text || [ $? = 1 ]
            assert_equal "$(grep -v '^Next: ' text | awk 'length > 80')" ""
        done
    done
}
