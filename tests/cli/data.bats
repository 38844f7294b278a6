#!/usr/bin/env bats
# vgt memory and vgt sharing. The probes state their right results.

load helpers

# with_data PROBE ARG...
with_data() {
    "$VGT" record -o "$TRACE" -q --data=yes --sanity-level=2 -- "$PROBES/$1" "${@:2}" >stdout 3>&-
}

# line_of FILE COMMENT
line_of() {
    grep -n "/\* $2 \*/" "$SOURCE/tests/probes/data/$1" | cut -d: -f1
}

# The kind, object and remedy of each listed line.
verdicts() {
    view sharing '[.lines[] | [.kind, .object, .remedy] | join(" ")] | join("; ")'
}

# The fields that the worst line's threads update at least 1,000 times.
hot_fields() {
    view sharing '[.ranges[] | select(.cache_line == 0 and .writes + .atomics >= 1000) | .field]
        | unique | join(" ")'
}

@test "--data=yes changes no ordinary count, and the objects add up to the totals" {
    local program plain
    for program in data/matrix data/containers rep_variants; do
        "$VGT" record -o "$TRACE" -q --seed=1 -- "$PROBES/$program"
        plain=$(report '[.totals, .threads]'; folded cycles | sort)
        record --seed=1 --data=yes -- "$PROBES/$program"
        assert_equal "$(report '[.totals, .threads]'; folded cycles | sort)" "$plain" "$program"
        assert_equal "$(view memory '.objects | [(map(.reads), map(.writes),
            map(.d1_cold + .d1_capacity + .d1_conflict)) | add]')" \
            "$(report '.totals | [.reads, .writes, .d1_misses]')" "$program by object"
    done
}

@test "two recordings with data are the same file" {
    with_data data/containers
    mv "$TRACE" first.vgt
    with_data data/containers
    cmp first.vgt "$TRACE"
}

@test "misses are cold, capacity or conflict" {
    with_data cache_stride
    # 576 lines exceed the cache's 512, while 9 lines only exceed a set.
    assert_equal "$(view memory '.objects | sort_by(.object)[:4]
        | map([.object, .d1_cold, .d1_capacity, .d1_conflict, .ll_misses])')" \
        '[["buf0",512,0,0,512],["buf1",576,5184,0,576],["buf2",8,0,0,8],["buf3",9,0,891,9]]'
}

@test "rows against columns: the line and the stride lead" {
    run -0 "$VGT" memory -- "$PROBES/data/matrix"
    assert_contains "${output//$'\n'/ }" \
        "in sum_columns (matrix.c:$(line_of matrix.c 'by columns')), at a stride of 4,096 bytes"
    with_data data/matrix
    assert_equal "$(view memory '[.code[] | [.function, .stride, .d1_misses, .d1_cold]]' --object=matrix)" \
        '[["sum_columns",4096,262144,0],["sum_rows",8,32768,32768]]'
}

@test "heap blocks have their site, type and fields, after the program is gone" {
    cp "$PROBES/data/matrix" gone
    "$VGT" record -o "$TRACE" -q --data=yes -- ./gone
    rm gone
    assert_equal "$(view memory '.objects | map([.object, .type, .blocks, .object_bytes])' --object=node)" \
        "[[\"heap from main (matrix.c:$(line_of matrix.c 'a node'))\",\"node\",1000,64]]"
    assert_equal "$(view memory '.fields | map([.field, .reads, .writes]) | sort' --object=node)" \
        '[[".next",1000,1000],[".weight",1000,1000]]'
}

@test "misses are remote where another node touched the page first" {
    with_data data/slots numa
    local remote='.numa[0] | [.object, .remote_misses, .ll_misses]'
    assert_equal "$(view memory "$remote" --object=big)" '["big",131072,393216]'
    assert_equal "$(view memory "$remote" --object=big --numa-nodes=1)" '["big",0,393216]'
}

@test "strict turns: false, true and padded" {
    local counters='[.lines[] | select(.object == "counters") | [.kind, .bounces]]'
    with_data sharing false
    assert_equal "$(view sharing "$counters")" '[["false",1999]]'
    assert_equal "$(view sharing '[.ranges[] | select(.cache_line == 0)
        | [.bytes, .field, .threads, .writes, .function]]')" \
        '[["0-7","counters[0]","2",1000,"bump"],["8-15","counters[1]","3",1000,"bump"]]'
    with_data sharing true
    assert_equal "$(view sharing "$counters")" '[["true",1999]]'
    with_data sharing padded
    assert_equal "$(view sharing "$counters")" '[]'
}

@test "slots of one array are falsely shared, although each thread ran alone" {
    local program
    for program in slots slots_O2 slots_clang_O2 slots_musl; do
        [ -x "$PROBES/data/$program" ] || continue
        with_data "data/$program" array
        assert_equal "$(verdicts)" "false slots pad" "$program"
        assert_equal "$(hot_fields)" "slots[0].count slots[1].count slots[2].count slots[3].count"
        # Main cleared them before it created the threads.
        assert_equal "$(view sharing '.lines[0].threads')" 2-5
        with_data "data/$program" serial
        assert_equal "$(verdicts)" "" "$program, one after another"
    done
}

@test "padding ends it, and one slot is true sharing" {
    with_data data/slots padded
    assert_equal "$(verdicts)" ""
    with_data data/slots one
    assert_equal "$(verdicts)" "true slots per_thread"
}

@test "members of a structure are to be split" {
    with_data data/slots fields
    assert_equal "$(verdicts)" "false totals split"
    assert_equal "$(hot_fields)" "totals.hits totals.misses"
}

@test "arrays on the heap and on the stack" {
    with_data data/slots heap
    assert_equal "$(verdicts)" "false heap from on_heap (slots.c:$(line_of slots.c 'the block')) pad"
    assert_equal "$(hot_fields)" "slot[0].count slot[1].count slot[2].count slot[3].count"
    with_data data/slots_O2 stack
    assert_equal "$(verdicts | cut -d';' -f1)" "false locals pad"
}

@test "neighbouring blocks share a line, but blocks that take turns at an address do not" {
    with_data data/slots blocks
    assert_equal "$(view sharing '[.lines[] | [.kind, .storage, .bounces]]')" '[["false","heap",1999]]'
    with_data data/slots reuse
    assert_equal "$(verdicts)" ""
}

@test "two spin locks have their addresses and functions" {
    with_data data/slots locks
    assert_equal "$(view sharing '[.lines[] | [.kind, .remedy]] | unique')" '[["true","finer_lock"]]'
    assert_equal "$(view sharing '[.ranges[] | select(.atomics == 2000)] | sort_by(.object)
        | map(.address) | join(" ")')" "$(cat stdout)"
    assert_equal "$(view sharing '.lines[0].writers | sort')" '["pthread_spin_lock","pthread_spin_unlock"]'
}

@test "C++ containers" {
    with_data data/containers
    assert_equal "$(view sharing '[.lines[] | [.kind, .type]] | unique')" '[["false","Tally"]]'
    [[ $(hot_fields) =~ ^(Tally\[[0-3]\]\.hits ?){2,4}$ ]]
}

@test "OpenMP, whose threads outlive the frame that they shared" {
    with_data data/openmp_sums
    assert_equal "$(verdicts)" "false sums pad"
    assert_lacks "$(view sharing '.lines[0].writers')" exit
}

@test "two teams, each with its own counter, share both truly and falsely" {
    cat >teams.cpp <<'END'
#include <atomic>
#include <thread>
#include <vector>
template <class T> struct alignas(64) Pair { std::atomic<T> counts[2]; };
int main()
{
    auto *pair = new Pair<long>();
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; i++)
        threads.emplace_back([=] { for (int n = 0; n < 1000; n++) pair->counts[i % 2]++; });
    for (auto &thread : threads)
        thread.join();
}
END
    g++ -O1 -g -o teams teams.cpp
    record --data=yes -- ./teams
    assert_equal "$(view sharing '.lines[0] | [.kind, .bounces, .type]')" '["true",3999,"Pair<long int>"]'
    assert_contains "$(view sharing .lines[0].advice)" "Part of it is false sharing"
    assert_lacks "$(view sharing .findings)" "No false sharing"
    assert_contains "$(view sharing .findings)" "Pair<...> on the heap"
}

@test "Rust" {
    need_probe data/counters
    with_data data/counters
    assert_equal "$(verdicts | cut -d';' -f1)" "false counters::COUNTERS pad"
}

@test "the end of Rust's thread::scope orders its threads as a join does" {
    need_probe data/scoped
    local threads='[.lines[] | select(.object == "scoped::COUNTERS") | [.kind, .threads, .bounces]]'
    with_data data/scoped together
    assert_equal "$(view sharing "$threads")" '[["false","2-5",3999]]'
    with_data data/scoped
    assert_equal "$(view sharing "$threads")" "[]"
}

@test "a forked child counts only its own accesses" {
    record --data=yes -- sh -c '(exit 0); true'
    assert_equal "$(view memory .accesses --process=2)" "$(report '.processes[1] | .reads + .writes')"
}

@test "what cannot be shown is refused with its cause" {
    "$VGT" record -o "$TRACE" -q -- "$PROBES/cache_stride"
    run -2 "$VGT" sharing "$TRACE"
    assert_contains "$output" "--data=yes"
    with_data cache_stride
    run -2 "$VGT" memory "$TRACE" --object=nothing
    assert_contains "$output" "no object 'nothing'"
    run -0 "$VGT" sharing "$TRACE"
    assert_contains "$output" "no process had more than one thread"
}

@test "the next command does not repeat an option that it adds by itself" {
    run -0 "$VGT" memory -- "$PROBES/cache_stride"
    assert_contains "$output" "Next: vgt "
    assert_lacks "${output#*Next:}" --data=yes
}

@test "without lines, two allocating calls of one function have two names, which --object takes" {
    cat >two.c <<'END'
#include <stdlib.h>
int main(void) { volatile char *one = malloc(9), *other = malloc(9); *one = 1; *other = *other; }
END
    cc -o two two.c
    record --data=yes -- ./two
    local site
    for site in $("$VGT" memory "$TRACE" --object=main --metric=accesses | grep -oE 'main\+0x[0-9a-f]+' | sort -u); do
        view memory '.objects[].accesses' --object="$site"
    done | sort >accesses
    assert_equal "$(xargs <accesses)" "1 2"
}
