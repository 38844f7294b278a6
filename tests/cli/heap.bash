# Shared by the heap's bats files.
# shellcheck shell=bash

# heap JQ_FILTER [OPTION...]
heap() {
    view heap "$@"
}

# assert_allocates FUNCTION ALLOCS BYTES LEFT: in the metrics and in the heap's own accounts.
assert_allocates() {
    assert_equal "$(inclusive_cost "$1" allocs) $(inclusive_cost "$1" alloc_bytes)" "$2 $3" \
        "metrics under $1" || return
    assert_equal "$(heap '[.allocs, .alloc_bytes, .live_bytes_at_exit]' --within="$1")" \
        "[$2,$3,$4]" "heap under $1"
}

# top_rows TABLE [OPTION...]: "function bytes" for each line that holds memory.
top_rows() {
    heap "[.$1[] | select(.depth == 0) | \"\(.function) \(.bytes)\"] | join(\", \")" "${@:2}"
}

# The trees add up at every level, and the accounts to the metrics of a run of one program.
assert_heap_adds_up() {
    # shellcheck disable=SC2016 # jq's variables
    local wrong='def wrong($total): [{depth: -1, bytes: $total}] + . | . as $all
        | [range(length) as $i | $all[$i] as $row
           | [label $done | $all[$i + 1:][] | if .depth <= $row.depth then break $done else . end
              | select(.depth == $row.depth + 1) | .bytes]
           | select(($i == 0 or length > 0) and (add // 0) != $row.bytes)] | length;'
    assert_equal "$(heap "$wrong"' . as $heap | [(.tree | wrong($heap.peak_bytes)),
        (.exit_tree | wrong($heap.live_bytes_at_exit)), ([.snapshots[].bytes] | max) - .peak_bytes]
        ' --rows=100)" "[0,0,0]" "rows that do not add up" || return
    assert_equal "$(heap '[.allocs, .alloc_bytes]')" \
        "$(report '.totals | [.allocs, .alloc_bytes]')" || return
    assert_instructions_match_paths alloc_bytes
}
