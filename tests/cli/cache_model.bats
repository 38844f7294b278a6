#!/usr/bin/env bats
# Generated code decides most cache hits by itself. This holds the whole recorder to a plain LRU
# model, miss for miss, on the seeded program of tests/unit/core_accesses.c.
load helpers

MODEL=$BUILD/tests/unit/core_accesses

# assert_misses_as_in_model I1 D1 LL
assert_misses_as_in_model() {
    grep -qw avx /proc/cpuinfo || skip "32-byte accesses need AVX"
    "$MODEL" >accesses.s
    gcc -nostdlib -static -Wl,-Ttext=0x400000,-Tbss=0x800000,--build-id=none -o accesses accesses.s
    record --sanity-level=2 --I1="$1" --D1="$2" --LL="$3" -- ./accesses
    assert_equal "$(report '.totals | "\(.i1_misses) \(.d1_misses) \(.ll_misses)"')" \
        "$("$MODEL" "$@")" "I1, D1 and LL misses"
}

@test "misses equal the model's with 8 ways" {
    assert_misses_as_in_model 4096,8,64 4096,8,64 16384,16,64
}

@test "misses equal the model's with a single set" {
    assert_misses_as_in_model 4096,64,64 1024,16,64 16384,256,64
}

@test "misses equal the model's with a single line" {
    assert_misses_as_in_model 64,1,64 64,1,64 128,2,64
}

@test "misses equal the model's when direct-mapped" {
    assert_misses_as_in_model 4096,1,64 2048,1,64 16384,1,64
}

@test "misses equal the model's with 3 ways" {
    assert_misses_as_in_model 6144,3,64 3072,3,64 12288,3,64
}

@test "misses equal the model's with 12 ways" {
    assert_misses_as_in_model 6144,12,64 3072,12,64 12288,12,64
}

@test "misses equal the model's with 32-byte lines" {
    assert_misses_as_in_model 8192,4,32 4096,8,32 16384,8,32
}

@test "misses equal the model's with 128-byte lines" {
    assert_misses_as_in_model 4096,4,128 4096,2,128 16384,8,128
}

@test "misses equal the model's when the levels' lines differ" {
    assert_misses_as_in_model 4096,4,128 4096,4,64 8192,8,32
    assert_misses_as_in_model 4096,4,64 2048,4,32 16384,4,128
}

@test "a default recording names the line that misses, and its stride" {
    local line
    probe strides columns
    line=$(grep -n 'matrix\[inner\]' "$SOURCE/tests/probes/strides.c" | cut -d : -f 1)
    assert_equal "$(report '.strides[0] | [.function, .line, .bytes]')" "[\"main\",$line,4096]"
    # Each of the 512 columns starts with another step, which takes back one vote.
    assert_between "$(report '.strides[0].d1_misses')" $((512 * 510)) $((512 * 511))
    assert_contains "$(report .findings)" "strides.c:$line, with a stride of 4,096 bytes"

    probe strides
    assert_equal "$(report '.strides[0] | [.line, .bytes]')" "[$((line + 2)),64]"
}
