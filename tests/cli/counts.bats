#!/usr/bin/env bats
# Exact counts. Each probe's header has the arithmetic.
load helpers

@test "instructions count as the CPU retires them" {
    probe count_exact
    assert_equal "$(total instructions)" 25265
    assert_equal "$(folded | sort)" "_start 6
_start;rep_copy 5
_start;short_circuit 5252
_start;tight_loop 20002"
    assert_cost rep_copy 1000 rep_iterations
    assert_equal "$(total syscalls)" 1
    assert_equal "$(report .complete)" true
}

@test "a rep counts once, and its iterations apart, however it ends" {
    probe rep_variants
    assert_equal "$(total instructions)" 66
    assert_equal "$(total rep_iterations)" 192
    for case in zero_count:0 fill_words:100 copy_bytes:50 equal_to_end:9 differs_midway:10 \
        differs_last:10 finds_byte:8 finds_nothing:5 not_a_loop:0; do
        assert_cost "_start;${case%:*}" 6
        assert_cost "_start;${case%:*}" "${case#*:}" rep_iterations
    done
    assert_cost zero_count 0 writes
    assert_cost fill_words 100 writes
    assert_cost copy_bytes 50 writes
    assert_cost copy_bytes 51 reads # one is the ret's
}

@test "strides, set conflicts and straddling loads miss as LRU says" {
    probe cache_stride
    for case in fits:5120:512 thrashes:5760:5760 eight_ways:800:8 nine_ways:900:900 \
        straddles:100:100 second_half:100:0; do
        IFS=: read -r function reads misses <<<"$case"
        assert_cost "$function" "$reads" reads
        assert_cost "$function" "$misses" d1_misses
    done
    dead_loads=$(self_cost dead_loads reads)
    [ "$dead_loads" = 0 ] || assert_equal "$dead_loads" 256
    assert_equal "$(total reads)" $((12780 + dead_loads))
    assert_equal "$(total d1_misses)" $((7280 + dead_loads))
    assert_equal "$(total writes)" 0
}

@test "--D1 changes the geometry" {
    record --D1=65536,16,64 -- "$PROBES/cache_stride"
    assert_cost thrashes 576 d1_misses
    assert_cost nine_ways 9 d1_misses
}

@test "a geometry that cannot be simulated is refused before the program starts" {
    run ! valgrind_vgtimeline --D1=1000,3,7 touch ran
    assert_contains "$output" D1
    [ ! -e ran ]
}

@test "handled faults: neither the faulting instruction nor the rest of its block counts" {
    probe fault_handled
    assert_equal "$(total instructions)" 4213
    assert_cost _start 413
    assert_only_path '_start;bad_store' 1300
    assert_only_path '_start;bad_div' 1500
    assert_cost '[signal SIGSEGV];handler' 300
    assert_cost '[signal SIGFPE];handler' 300
    assert_cost restorer 400
    assert_equal "$(total signals)" 200
    assert_equal "$(total syscalls)" 203
}

# assert_dies PROBE SIGNAL COMPLETED
assert_dies() {
    probe_exiting $((128 + $(kill -l "$2"))) "$1"
    assert_equal "$(total instructions)" "$3"
    assert_only_path '_start;crash' $(($3 - 1))
    assert_equal "$(total syscalls)" 0
    assert_equal "$(total writes)" 1 # the call's
    assert_equal "$(report '.processes[0] | [.signal, .stack[:2]]')" \
        "[\"SIG$2\",[\"_start\",\"crash\"]]"
    assert_equal "$(report .complete)" true
}

@test "a fatal store does not count" {
    assert_dies fault_fatal SEGV 16
}

@test "a fatal load does not count" {
    assert_dies fault_load SEGV 16
    assert_equal "$(total reads)" 1
}

@test "a misaligned movaps does not count" {
    assert_dies fault_movaps SEGV 16
}

@test "a fatal division does not count" {
    assert_dies fault_divide FPE 16
}

@test "ud2 does not count" {
    assert_dies fault_ud2 ILL 16
}

@test "int3 counts, because a trap completes" {
    assert_dies fault_int3 TRAP 17
}

@test "a jump to unmapped memory counts" {
    assert_dies fault_jump SEGV 17
}

@test "pages count first touches, anew for each mapping" {
    probe first_touch
    for case in fresh:100 again:0 remapped:100 overmapped:10 protected:0 straddling:2; do
        assert_cost "${case%:*};touch" "${case#*:}" pages
    done
}

@test "a read-modify-write is one read" {
    probe first_touch
    assert_cost 'fresh;touch' 101 reads # one is the ret's
    assert_cost 'fresh;touch' 0 writes
}

@test "a million syscalls" {
    probe syscall_storm
    assert_equal "$(total syscalls)" 1000001
    assert_equal "$(total instructions)" 4000004
    assert_equal "$(events 'map([.syscalls, .instructions])' --kind=syscall --from=3999990)" \
        '[[999998,3999991],[999999,3999995],[1000000,3999999],[1000001,4000004]]'
}

@test "two recordings of a program agree in every metric" {
    probe lifecycle_static
    first=$(report .totals)
    probe lifecycle_static
    assert_equal "$(report .totals)" "$first"
}

@test "each instruction has its own count" {
    probe count_exact
    assert_equal "$(view top '.instructions | map(select(.function == "short_circuit"))
        | sort_by(.offset) | map(.self)' --by=instruction)" '[1,1000,1000,500,500,250,1000,1000,1]'
}

@test "instructions and paths agree in every metric, through signals, faults, threads and forks" {
    record -- sh -c '"$0/signal_nested"; "$0/fault_handled"; "$0/coroutine_migrates"; "$0/spawn"' \
        "$PROBES"
    for metric in $(report '.totals | keys[]'); do
        assert_instructions_match_paths "$metric"
    done
}
