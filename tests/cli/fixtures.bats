#!/usr/bin/env bats
# Traces of format version 1, which every later vgt must read. The right results are in the heads
# of tests/fixtures/everything.c and leaf.S.

load helpers

setup() {
    enter_test_folder
    install -m 644 "$SOURCE/tests/fixtures/v1.vgt" "$TRACE"
}

@test "version 1: costs by path and by instruction" {
    assert_adds_up
    assert_instructions_match_paths instructions
    assert_cost 'main;spin' $((3 * 2002))
    assert_cost 'main;spin' 3000 branches
    assert_equal "$(total signals)" 1
}

@test "version 1: events, threads and processes" {
    assert_equal "$(events 'map(select(.wall_nanoseconds > 0)) | length' --name=getppid)" 3
    assert_equal "$(report '[.threads[] | select(.name == "counter")] | length')" 2
    assert_equal "$(report '.processes | length')" 2
    run -0 "$VGT" events --process=2 --kind=exec,exit "$TRACE"
    assert_contains "$output" ./leaf
    assert_contains "$output" "status 7"
}

@test "version 1: regions, marks and slices" {
    assert_equal "$(view regions '.regions[] | "\(.name) \(.count)"')" "work 3"
    assert_equal "$(view regions '.marks[].name')" ready
    "$VGT" export --to=chrome -o chrome.json "$TRACE"
    assert_equal "$(jq -c '[.traceEvents[] | select(.name == "spin").dur]' chrome.json)" \
        '[2002,2002,2002]'
}

@test "version 1: steps of start-up" {
    assert_equal "$(view startup '.steps[] | select(.name == "start") | "\(.library) \(.list)"' \
        --kind=constructor)" "everything init_array"
}

@test "version 1: the heap, and what the machine code says of allocations" {
    assert_equal "$(view heap '"\(.peak_bytes) \(.peak_blocks)"')" "10000 10"
    assert_equal "$(view heap '.exit_tree[0] | "\(.function) \(.bytes)"' --show=exit)" "take 4000"
    assert_equal "$(view signatures '.functions[0].allocs' --in=take)" 10
}

@test "version 1: data objects, their fields and inlined lines" {
    assert_equal "$(view memory '.code[0] | "\(.reads) \(.stride)"' --object=wide)" "2048 256"
    local line
    line=$(grep -n '++\*counter' "$SOURCE/tests/fixtures/everything.c" | cut -d: -f1)
    assert_equal "$(view sharing '.ranges[] | "\(.field) \(.writes) \(.function):\(.line)"')" \
        "counters[0] 1000 bump:$line"$'\n'"counters[1] 1000 bump:$line"
}

@test "version 1: an open trace reads and seals" {
    install -m 644 "$SOURCE/tests/fixtures/v1-open.vgt" "$TRACE"
    assert_equal "$(report '"\(.complete) \(.total)"')" "true 3"
    "$VGT" seal "$TRACE"
    is_sealed
    assert_equal "$(report '"\(.complete) \(.total)"')" "true 3"
}
