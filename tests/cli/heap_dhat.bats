#!/usr/bin/env bats
# Real programs against DHAT, which replaces the allocator that we observe. None of these copies its
# environment, which is larger under DHAT, or asks for 0 bytes, which DHAT counts as 1.

load helpers
load heap

# Bytes and blocks: in total, at the peak and at the end.
assert_matches_dhat() {
    need_programs "$1"
    local expected
    expected=$("$VALGRIND" --tool=dhat --run-libc-freeres=no --run-cxx-freeres=no \
        --dhat-out-file=/dev/null "$@" 2>&1 >/dev/null |
        awk '/Total:|t-gmax:|t-end:/ { gsub(",", ""); print $(NF - 4); print $(NF - 1) }' | jq -sc .)
    record -- "$@"
    assert_equal "$(heap '[.alloc_bytes, .allocs, .peak_bytes, .peak_blocks, .live_bytes_at_exit,
        .live_blocks_at_exit]')" "$expected"
}

@test "sort" {
    assert_matches_dhat sort -S1M "$SOURCE/COPYING"
}

@test "sed" {
    assert_matches_dhat sed -E 's/(a|e)+[a-z]*s/x/g' "$SOURCE/COPYING"
}

@test "jq" {
    assert_matches_dhat jq -Rs 'split("e")' "$SOURCE/COPYING"
}
