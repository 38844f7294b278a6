#!/usr/bin/env bats
# Which allocations and locks are seen. The probes' headers have the arithmetic.

load helpers
load heap

assert_entry_points() {
    assert_allocates c_family 9 62997 0
    assert_allocates all_news 8 2304 0
    assert_allocates all_deletes 12 120 0
    assert_allocates failures 1 1000 1000
    assert_allocates afterwards 1 77 0
    assert_heap_adds_up
}

# with_allocator NAME FILE
with_allocator() {
    local library
    library=$(cc -print-file-name="$2")
    [ -e "$library" ] || skip "$1 is not installed"
    record -- env LD_PRELOAD="$library" "$PROBES/heap/native" "$1"
    assert_allocates use 3 32100 30000

    LD_PRELOAD=$library record -- "$PROBES/heap/entry_points" without-throwing
    assert_entry_points
    assert_contains "$(view top '[.objects[] | select(.self > 0) | .object]' -m allocs --by=object)" "$1"
}

@test "every entry point counts once, and a failed call changes nothing" {
    for name in entry_points entry_points_static; do
        probe "heap/$name"
        assert_entry_points
        assert_allocates thrown 0 0 0
    done
}

@test "jemalloc is observed" {
    with_allocator jemalloc libjemalloc.so.2
}

@test "tcmalloc is observed" {
    with_allocator tcmalloc libtcmalloc_minimal.so.4
}

@test "mimalloc is observed" {
    with_allocator mimalloc libmimalloc.so.2
}

@test "musl is observed, though it is its own loader" {
    need_probe heap/patterns_musl
    for name in patterns_musl patterns_musl_static; do
        probe "heap/$name" turnover
        assert_allocates temporaries 1000 24000 0
        assert_allocates growing 300 1515000 0
    done
}

@test "Rust's entry points are observed, with and without malloc behind them" {
    need_probe heap/bump
    for name in bump bump_system; do
        probe "heap/$name"
        assert_allocates work 3 6300 300
        run -1 "$VGT" check "$TRACE" --in=work --deny=allocs
    done
    assert_equal "$(heap .notices)" "[]"
    probe heap/bump_inlined
    assert_contains "$(heap .notices)" "has inlined it"
    assert_contains "$(view top .notices --metric=allocs)" "has inlined it"
    run -2 "$VGT" diff "$TRACE" "$TRACE" --limit=allocs=0
    run -0 "$VGT" diff "$TRACE" "$TRACE" --limit=instructions=0
    run ! "$VGT" check "$TRACE" --in=work --deny=allocs
}

@test "Rust's inlined locks are counted without debug information, and other atomics are not" {
    need_probe heap/rust_locks
    for name in rust_locks rust_locks_O2; do
        probe "heap/$name"
        for function in mutex_100 read_and_write_60 lock_free_0 contended_1; do
            assert_equal "$(inclusive_cost "rust_locks::$function" locks)" "${function##*_}" "$name"
        done
        assert_equal "$(total contended_locks)" 1
        assert_instructions_match_paths locks
        run -1 "$VGT" check "$TRACE" --in='*mutex_100' --deny=locks
    done
    probe heap/rust_locks_O2_stripped
    run -2 "$VGT" top "$TRACE" --metric=locks
}

@test "loops, signals and jumps inside an entry point" {
    probe heap/own_malloc
    assert_allocates looping 1 10 0
    assert_allocates interrupted 1 20 0
    assert_allocates handler 1 300 0
    assert_allocates abandoned 0 0 0
    assert_allocates announced 1 4000 0
}

@test "threads that are preempted inside realloc keep their own blocks" {
    MALLOC_ARENA_MAX=1 probe heap/patterns threads
    assert_equal "$(heap '[.allocs, .live_bytes_at_exit, .live_blocks_at_exit]' --within=resize_often)" \
        "[400000,4000,4]"
    assert_equal "$(heap '[.allocs, .live_bytes_at_exit]' --thread=3)" "[100000,1000]"
    assert_heap_adds_up
}

@test "MALLOCLIKE requests are honoured" {
    probe heap/pools malloclike
    assert_allocates malloclike 4 5510 2510
    assert_equal "$(heap .peak_bytes)" 3500
    assert_heap_adds_up
}

@test "mempool requests are honoured" {
    probe heap/pools mempool
    assert_equal "$(heap '[.peak_bytes, .live_bytes_at_exit, .live_blocks_at_exit]')" "[8000,450,3]"
    assert_heap_adds_up
}

@test "blocks inside other blocks count once, and die with them" {
    probe heap/pools nested
    assert_equal "$(heap '[.peak_bytes, .live_bytes_at_exit]')" "[10000,10000]"
    assert_equal "$(top_rows exit_tree)" "take_chunk 5000, nested 4000, take_object 1000"
}

@test "a program that never allocates has a real 0" {
    for command in "heap/patterns nothing" count_exact; do
        # shellcheck disable=SC2086 # a probe and its argument
        probe $command
        assert_equal "$(heap '[.peak_bytes, .allocs]') $(total allocs)" "[0,0] 0"
        assert_contains "$("$VGT" heap "$TRACE")" "Nothing was allocated."
    done
}

@test "an allocator that cannot be seen is no 0" {
    probe heap/patterns_static_stripped turnover
    run -2 "$VGT" heap "$TRACE"
    assert_contains "$output" "no allocator could be seen"
    run -2 "$VGT" top "$TRACE" --metric=locks
    assert_between "$(heap .peak_bytes --mapped)" 10000 1000000
}

@test "nor is one that is linked into a stripped dynamic program" {
    cat >hidden.c <<'END'
#include <stdio.h>
#include <sys/mman.h>
int main(void) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (mmap(0, 1 << 22, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
        puts(MESSAGE);
}
END
    cc -s -DMESSAGE='"<jemalloc>: Error in mmap()"' -o hidden hidden.c
    record -- ./hidden
    run -2 "$VGT" heap "$TRACE"

    cc -s -DMESSAGE='"no room for the buffer"' -o plain hidden.c
    record -- ./plain
    assert_contains "$(heap '.notices | join(" ")')" "4,194,304 bytes were mapped outside"
}

@test "locks are counted when they are acquired, and contended ones apart" {
    for name in locks locks_static locks_musl; do
        [ "$name" != locks_musl ] || need_probe "heap/$name"
        probe "heap/$name"
        for row in "alone 14 0" "signalled 2 0" "latecomer 4 4"; do
            local function=${row%% *}
            assert_equal "$function $(inclusive_cost "$function" locks) $(inclusive_cost \
                "$function" contended_locks)" "$row" "$name"
        done
        assert_equal "$(view top .total --metric=locks --within=straggler --phase=exit)" 1 "$name"
        assert_instructions_match_paths locks
    done
}
