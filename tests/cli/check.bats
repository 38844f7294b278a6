#!/usr/bin/env bats
# vgt check: rules, their files, and the formats of the result.
load helpers
load rules

setup_file() {
    record_once classes_O2 roles_O0 roles_O2 functors_O0 functors_O2 keys
}

@test "an inlined hash functor has its 100 allocations, and the table's own are not blamed" {
    TRACE=$(trace_of functors_O2)
    assert_lacks "$(nm -C "$RULES/functors_O2")" " KeyHash::operator()"
    local pattern
    for pattern in 'KeyHash::operator()' KeyHash '*KeyHash*'; do
        check_exiting 1 "$TRACE" --in="$pattern" --deny=allocs,locks,syscalls
        assert_equal "$(violations)" "KeyHash::operator() allocs 100" "$pattern"
    done
    assert_equal "$(checked '.violations[0].line')" "$(line_of functors.cpp 'the line that allocates')"
    check_exiting 0 "$TRACE" --in=CleanHash --deny=allocs,locks,syscalls
    check_exiting 0 "$RULES/functors_O2" --in=CleanHash --deny=allocs,locks,syscalls
    check_exiting 1 "$RULES/functors_O2" --in=KeyHash --deny=allocs
}

@test "a functor answers for the copies of a key that it takes by value" {
    local build
    for build in functors_O0 functors_O2; do
        check_exiting 1 "$(trace_of $build)" --in=ByValue --deny=allocs
        assert_equal "$(violations)" "ByValue::operator() allocs 100" $build
    done
}

@test "clock_gettime breaks no rule against syscalls" {
    check_exiting 1 --in=low_clock --in=medium_syscall --deny=syscalls -- "$RULES/classes_O2"
    assert_equal "$(violations)" "medium_syscall syscalls 10"
    check_exiting 0 "$RULES/classes_O2" --in=low_clock --deny=syscalls
}

@test "the file shows a violation on a branch that the run never took" {
    check_exiting 0 "$(trace_of classes_O2)" --in=low_branch_not_taken --deny=allocs
    check_exiting 1 "$RULES/classes_O2" --in=low_branch_not_taken --deny=allocs
    assert_equal "$(checked '.violations[] | [.line, .path]')" \
        "[$(line_of classes.c 'the line that is never run'),[\"low_branch_not_taken\",\"malloc\"]]"
}

@test "built-in rules find C comparators and signal handlers by their use" {
    local build
    for build in roles_O0 roles_O2; do
        check_exiting 1 "$(trace_of $build)"
        assert_equal "$(violations)" \
            "by_copy allocs $((2 * $(cat "$BATS_FILE_TMPDIR/$build.out"))), locking locks 3"
        assert_equal "$(checked '.rules[] | select(.rule == "signal-handler") | .functions')" 2
        check_exiting 1 "$RULES/$build"
        assert_equal "$(violations)" "by_copy allocs 2, locking locks 1"
    done
}

@test "a signal handler may not even allocate once" {
    cat >handlers.c <<EOF
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
char *volatile buffer;
void prints(int number) { printf("%d\\n", number); }
void caches(int number) { if (!buffer) buffer = malloc(number); }
void writes(int number) { write(1, "", 0); }
int main(void) {
    signal(SIGHUP, prints); signal(SIGUSR1, caches); signal(SIGUSR2, writes);
    return raise(SIGHUP) || raise(SIGUSR1) || raise(SIGUSR1) || raise(SIGUSR2);
}
EOF
    cc -g -o handlers handlers.c
    record -- ./handlers
    check_exiting 1 "$TRACE"
    assert_equal "$(violations)" "caches allocs 1, prints allocs 1"
    check_exiting 1 handlers
    assert_equal "$(checked '[.violations[].function] | unique')" '["caches","prints"]'

    write_rules '<rule function="caches" deny="allocs"/>'
    check_exiting 0 "$TRACE" --rules=rules.xml
    write_rules '<rule function="caches" deny="allocs" count="once"/>'
    check_exiting 1 "$TRACE" --rules=rules.xml
    # Two rules that count differently still give one violation.
    check_exiting 1 handlers --in=prints --deny=allocs --builtin=yes
    assert_equal "$(checked '[.violations[] | select(.metric == "allocs").function] | sort')" \
        '["caches","prints"]'
}

@test "built-in rules find C++ functors, and virtual methods that differ in class" {
    local input
    for input in "$(trace_of functors_O0)" "$(trace_of functors_O2)" "$RULES"/functors_O{0,2}; do
        check_exiting 1 "$input"
        assert_equal "$(checked '[.violations[] | "\(.function) \(.rule)"] | sort')" \
            '["ByValue::operator() hash","KeyHash::operator() hash","Shorter::operator() comparison"]' "$input"
        assert_equal "$(checked '[.virtual_methods[] | "\(.function) \(.class)"] | sort')" \
            '["Polygon::area medium","Square::area low"]' "$input"
    done
}

@test "built-in rules find a Rust Hash that allocates" {
    need_probe rules/keys
    check_exiting 1 "$(trace_of keys)"
    assert_equal "$(violations)" "<keys::Folded as core::hash::Hash>::hash allocs 100"
    check_exiting 1 "$RULES/keys" --in=Folded::hash --deny=allocs
    check_exiting 0 "$(trace_of keys)" --in=Plain::hash --deny=allocs,locks,syscalls
}

@test "a violation explains itself" {
    write_rules '<rule function="high_five_sites" class="low"/>'
    check_exiting 1 "$(trace_of classes_O2)" --rules=rules.xml
    local line=$(($(line_of classes.c 'void high_five_sites') + 2))
    assert_equal "$(checked '.violations[].message')" "high_five_sites must be low but is high, because it \
calls medium_four_sites at classes.c:$line, which made 40 allocations (of 50 in all)."
}

@test "a callee that breaks its own rule is not reported again in its callers" {
    local input
    write_rules '<rule function="medium_same_sites" class="low"/>' \
        '<rule function="high_five_sites" class="low"/>' '<rule function="medium_four_sites" class="low"/>'
    check_exiting 1 "$(trace_of classes_O2)" --rules=rules.xml
    assert_equal "$(violations)" "high_five_sites allocs 10, medium_four_sites allocs 160"
    check_exiting 1 "$RULES/classes_O2" --rules=rules.xml
    assert_equal "$(violations)" "high_five_sites allocs 1, medium_four_sites allocs 4"

    # One that keeps its rule is no excuse.
    write_rules '<rule function="medium_same_sites" class="low"/>' \
        '<rule function="medium_four_sites" class="medium"/>'
    check_exiting 1 "$(trace_of classes_O2)" --rules=rules.xml
    assert_equal "$(violations)" "medium_same_sites allocs 80"
}

@test "a factory is low, but still allocates" {
    check_exiting 0 "$(trace_of classes_O2)" --in=low_factory_of_factory --class=low
    check_exiting 1 "$(trace_of classes_O2)" --in=low_factory_of_factory --deny=allocs
    assert_equal "$(violations)" "low_factory_of_factory allocs 10"
}

@test "budgets are per call" {
    TRACE=$(trace_of classes_O2)
    check_exiting 0 "$TRACE" --in=medium_loop --budget=allocs=100 --budget=alloc_bytes=800
    write_rules '<rule function="medium_loop" metric="alloc_bytes" max="799.5"/>'
    check_exiting 1 "$TRACE" --rules=rules.xml
    assert_equal "$(violations)" "medium_loop alloc_bytes 8000"
    check_exiting 0 "$TRACE" --in=low_first_call_cache --budget=alloc_bytes=0
    check_exiting 2 "$RULES/classes_O2" --rules=rules.xml
    check_exiting 2 "$(trace_of functors_O2)" --in=KeyHash --budget=instructions=1000000
    assert_contains "$(checked .findings)" "always inlined"
}

@test "overrides replace a signature, and suppressions accept a violation" {
    TRACE=$(trace_of classes_O2)
    write_rules '<rule function="medium_same_sites" class="low"/>' \
        '<rule function="low_never_requests" class="medium"/>' \
        '<override function="medium_four_sites" allocs="low"/>' \
        '<override function="medium_on_request" locks="high"/>'
    check_exiting 1 "$TRACE" --rules=rules.xml
    assert_equal "$(checked '[.violations[] | [.function, .metric, .class]]')" \
        '[["low_never_requests","locks","high"]]'

    write_rules '<rule name="quick" function="medium_lo*" deny="allocs, locks"/>' \
        '<suppress function="medium_lock" rule="quick" reason="it is never contended"/>' \
        '<suppress function="medium_loop" metric="locks" reason="another metric"/>'
    check_exiting 1 "$TRACE" --rules=rules.xml
    assert_equal "$(violations)" "medium_loop allocs 1000"
    assert_equal "$(checked '.suppressed[] | [.function, .reason]')" '["medium_lock","it is never contended"]'
    assert_contains "$(checked .notices)" "rules.xml:4: the suppression for 'medium_loop' was not needed"
}

@test "what cannot be judged gives status 2" {
    check_exiting 2 "$(trace_of classes_O2)" --in=medium_lop --deny=allocs
    assert_contains "$(checked .findings)" "near names: medium_loop"
    write_rules '<rule function="low_arithmetic" class="low"/>' '<rule function="hihg_five_sites" class="low"/>'
    check_exiting 2 "$RULES/classes_O2" --rules=rules.xml
    assert_contains "$(checked .findings)" "rules.xml:3: "
    assert_contains "$(checked .findings)" "near names: high_five_sites"

    check_exiting 2 "$RULES/classes_O2" --in=medium_through_pointer --deny=locks
    assert_equal "$(violations unknown)" "medium_through_pointer unknown 1"
    check_exiting 0 "$RULES/classes_O2" "$(trace_of classes_O2)" --in=medium_through_pointer --deny=locks

    check_exiting 2 --in=low_arithmetic --deny=allocs -- "$RULES/classes_O2" abort
    assert_contains "$(checked .findings)" "killed by SIGABRT"
    check_exiting 2 --in=low_arithmetic --deny=allocs --max-paths=100 -- "$RULES/classes_O2"
    head -c -40 "$(trace_of classes_O2)" >torn.vgt
    check_exiting 2 torn.vgt --in=low_arithmetic --deny=allocs

    strip -o stripped "$RULES/classes_static"
    check_exiting 2 --in='stripped+*' --deny=allocs -- ./stripped
    assert_contains "$(checked .findings)" "allocations could not be counted"
    check_exiting 2 stripped --in='stripped+*' --deny=locks
}

@test "rules files give the same result however they were saved" {
    TRACE=$(trace_of classes_O2)
    printf '%s\n' '<?xml version="1.0"?>' '<!-- café -->' '<rules>' '<limit metric="allocs" max="1%"/>' \
        '<rule function=" medium_lock " deny="Locks">' '<!-- why -->' '</rule>' '</rules>' >plain.xml
    sed 's/$/\r/' plain.xml >crlf.xml
    { printf '\xef\xbb\xbf' && cat plain.xml; } >bom.xml
    iconv -f UTF-8 -t UTF-16 crlf.xml >utf16.xml
    sed 's/"1.0"/& encoding="UTF-8"/' plain.xml | iconv -f UTF-8 -t UTF-16 >mislabelled.xml
    sed 's/"1.0"/& encoding="UTF-16"/' plain.xml | { printf '\xfe\xff' && iconv -f UTF-8 -t UTF-16BE; } >big.xml
    local file
    for file in ./*.xml; do
        check_exiting 1 "$TRACE" --rules="$file"
        assert_equal "$(violations)" "medium_lock locks 10" "$file"
    done
}

# assert_refused LINE CAUSE
assert_refused() {
    run -2 "$VGT" check "$(trace_of classes_O2)" --rules=rules.xml
    assert_contains "$output" "rules.xml:$1: "
    assert_contains "$output" "$2"
}

@test "a malformed file gives its line and the cause" {
    write_rules '' '<rule function="f" class="lowest"/>' && assert_refused 3 "'lowest'"
    write_rules '<rule function="f" clas="low"/>' && assert_refused 2 "'clas' is not allowed"
    write_rules '<rule function="f" deny="alocs"/>' && assert_refused 2 "no metric 'alocs'"
    write_rules '<rule function="f"/>' && assert_refused 2 "asks for nothing"
    write_rules '<rule function="f" metric="reads" max="1,5"/>' && assert_refused 2 "not '1,5'"
    write_rules '<suppress function="f"/>' && assert_refused 2 "'reason' is required"
    write_rules '<rule function="f" class="low">' && assert_refused 3 "tag mismatch"
    write_rules '<rule function="operator<" class="low"/>' && assert_refused 2 "'<' not allowed"
    echo '<rules version="2"><novelty/></rules>' >rules.xml && assert_refused 1 "up to version 1"
    : >rules.xml && assert_refused 1 empty
}

@test "no entity is expanded, and nothing is fetched" {
    mkfifo pipe # opening it would hang
    printf '%s\n' '<!DOCTYPE rules [' '<!ENTITY more SYSTEM "pipe">' ']>' '<rules>&more;</rules>' >rules.xml
    run -2 timeout "$PATIENCE" "$VGT" check "$(trace_of classes_O2)" --rules=rules.xml
    assert_contains "$output" "rules.xml:2: entities cannot be declared"
    printf '%s\n' '<!DOCTYPE rules SYSTEM "pipe">' '<rules xsi:noNamespaceSchemaLocation="pipe"' \
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"/>' >rules.xml
    run -0 timeout "$PATIENCE" "$VGT" check "$(trace_of classes_O2)" --rules=rules.xml
}

@test "compiler-style lines, XML, SARIF and JUnit hold the violation and its place" {
    local line arguments=(check "$(trace_of functors_O2)" --in=KeyHash --deny=allocs)
    line=$(line_of functors.cpp 'the line that allocates')
    run -1 "$VGT" "${arguments[@]}" --format=gcc
    [[ $output =~ ^[^:]*/functors.cpp:$line:[0-9]+:\ warning:\ KeyHash.*100\ allocations\.\ \[KeyHash\]$ ]]

    run -1 "$VGT" "${arguments[@]}" --format=xml
    assert_equal "$(xmllint --xpath 'string(/check/violations/item/count)' - <<<"$output")" 100
    run -1 "$VGT" "${arguments[@]}" --format=junit
    assert_equal "$(xmllint --xpath 'concat(//testsuite/@failures, " ", //testcase[failure]/@line)' - \
        <<<"$output")" "1 $line"

    cd "$SOURCE"
    run -1 "$VGT" "${arguments[@]}" --format=sarif
    assert_equal "$(jq -c '.runs[0] | [.tool.driver.rules[0].id, (.results[] | .ruleId, .level,
        (.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine))]' <<<"$output")" \
        "[\"KeyHash\",\"KeyHash\",\"warning\",\"tests/probes/rules/functors.cpp\",$line]"
    run -2 "$VGT" "${arguments[@]}" --in=absent --format=sarif
    assert_equal "$(jq '.runs[0].invocations[0].executionSuccessful' <<<"$output")" false
}

@test "a program without symbols or an unwind table is not taken for its own comparator" {
    gcc -O2 -s -fno-asynchronous-unwind-tables -fno-reorder-functions -o words \
        "$SOURCE/tests/probes/real/words.c"
    record -- ./words b a
    run -0 "$VGT" check "$TRACE"
    assert_contains "$output" "Nothing was checked"
}
