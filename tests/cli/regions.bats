#!/usr/bin/env bats
# Marks, regions and --within. The probes' functions have known costs.

load helpers

# region NAME JQ_FILTER [OPTION...]
region() {
    view regions ".regions[] | select(.name == \"$1\") | $2" "${@:3}"
}

# self_within NAME FUNCTION [OPTION...]
self_within() {
    view top "[.functions[] | select(.function == \"$2\") | .self] | add // 0" --within="$1" "${@:3}"
}

@test "regions give each instance's cost, and their total is what --within selects" {
    probe regions/requests
    assert_equal "$(region request '[.count, .unfinished, .slowest_request]')" "[100,0,42]"
    assert_between "$(region request .median)" 3000 3100
    assert_equal "$(region request '.p99 == .median and .maximum - .median > 50000')" true
    assert_equal "$(region request .total)" "$(view top .total --within=request)"
    assert_equal "$(region parsing .total)" "$(view top .total --within=parsing)"
    assert_equal "$(self_within request parse) $(self_within request outside)" "100000 0"
    assert_equal "$(self_within parsing reply)" 0
    assert_equal "$(region request '[.total, .maximum]' --metric=syscalls)" "[1,1]"
    assert_equal "$(view regions '[.histogram[] | select(.region == "request") | .count] | [first, last, add]')" "[99,1,100]"
    assert_equal "$(view regions '[.marks[].name]')" '["ready"]'
}

@test "the slowest instance is explained by the call that only it made" {
    probe regions/requests
    assert_equal "$(view regions '.slowest[0] | [.path[-1], .cost, .typical_cost, .calls]')" '["rebuild_cache",50000,0,1]'
    assert_contains "$("$VGT" regions "$TRACE" | tr '\n' ' ')" "syscalls (1 against 0.0)"
    assert_contains "$("$VGT" regions "$TRACE")" "> rebuild_cache"
}

@test "--within takes a function too, in every view that has paths" {
    probe regions/requests
    assert_equal "$(self_within serve reply) $(self_within serve outside)" "200000 0"
    assert_equal "$(view tree .total --within=rebuild_cache)" 50000
    assert_equal "$("$VGT" export "$TRACE" --to=folded --within=parse)" "parse 100000"
    assert_equal "$(events 'map(.name)' --within=request --kind=syscall)" '["getppid"]'
    assert_equal "$(events 'map(.name)' --within=serve --kind=syscall)" '["getppid"]'
    run -2 "$VGT" top "$TRACE" --within=reqest
    assert_contains "$output" "no such region"
    run -2 "$VGT" regions "$TRACE" --region=reqest
    assert_contains "$output" "request, parsing"
}

@test "an instance holds only its own thread's work, and the run repeats" {
    probe regions/requests threads
    assert_equal "$(region request .count) $(region request .count --thread=3)" "300 100"
    assert_between "$(region request .maximum)" 53000 56000
    assert_equal "$(region request .total)" "$(view top .total --within=request)"
    cp "$TRACE" first.vgt
    probe regions/requests threads
    cmp "$TRACE" first.vgt
}

@test "a recursive region counts once" {
    probe regions/requests recursive
    assert_equal "$(region level '[.count, .total == .maximum]')" "[1000,true]"
    assert_equal "$(self_within level parse)" 1000000
}

@test "a forked child goes on in its parent's region" {
    probe regions/requests fork
    assert_equal "$(self_within job parse) $(self_within job reply --process=2)" "1000 2000"
    assert_equal "$(region job '[.count, .unfinished]')" "[2,1]"
}

@test "unbalanced regions are reported, and harm nothing" {
    probe regions/requests unbalanced
    assert_equal "$(self_within "left open" reply)" 2000
    assert_contains "$(view regions .notices)" "had none open"
    assert_contains "$(view regions .notices)" "1 instance never ended"
}

@test "names past the limit share one region" {
    probe regions/requests names
    assert_equal "$(view regions '[.regions[].count] | add')" 10100
    assert_equal "$(region "[region limit]" .count)" 100
}

@test "a scoped region ends when an exception leaves it" {
    probe regions/scoped
    assert_equal "$(self_within attempt inside) $(self_within attempt outside)" "1000 0"
    assert_equal "$(region attempt '[.unfinished, .slowest_request]')" "[0,7]"
}

@test "Callgrind's start and stop make a region in all threads" {
    probe regions/callgrind start
    assert_equal "$(self_within instrumented first) $(self_within instrumented second)" "1000 2000"
    assert_equal "$(self_within instrumented outside)" 0
}

@test "Callgrind's toggles make a region, which a dump names" {
    probe regions/callgrind toggle
    assert_equal "$(self_within toggled first) $(self_within toggled outside)" "3000 0"
    assert_equal "$(region toggled .count)" 3
}

@test "each of Callgrind's dumps names what ran since the last" {
    probe regions/callgrind dump
    assert_equal "$(self_within one first) $(self_within one second) $(self_within one outside)" "1000 0 0"
    assert_equal "$(self_within two first) $(self_within two second) $(self_within two outside)" "0 2000 0"
}

@test "a run without regions says how to get them" {
    probe count_exact
    run -2 "$VGT" regions "$TRACE"
    assert_contains "$output" vgtimeline.h
}

@test "the header compiles cleanly in C and C++, and does nothing outside Valgrind" {
    local compiler
    printf '%s\n' '#include <vgtimeline.h>' 'int main(int count, char **names) { VGT_REGION("a");' \
        'VGT_MARK(names[0]); VGT_REGION_BEGIN_ID("b", 1); VGT_REGION_END(); return count - 1; }' >use.c
    for compiler in "gcc -std=c89" "gcc -O2 -masm=intel" "gcc -DVGT_DISABLE" "g++ -xc++" "clang -O2" "clang++ -xc++"; do
        $compiler -Wall -Wextra -pedantic -Werror -I"$SOURCE/vg-timeline/include" use.c -o use
        ./use
    done
}
