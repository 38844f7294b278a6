#!/usr/bin/env bats
# The benchmark's arithmetic. Nothing is timed here.
load helpers

@test "the tables hold medians, ratios to the recorder and their geometric mean" {
    awk -v workloads="a b" -v tools="ours peer" -f "$SOURCE/tests/bench/tables.awk" <<'END' |
a ours 9 1024 1024
a ours 1 1024 1024
a ours 3000000e-6 1024 1024
a peer 6 4096 0
b ours 1 2048 1024
b peer 7 2048 0
b peer 9 2048 0
END
        tr -s ' ' | grep -E '^(a|b|geometric) ' >rows
    assert_equal "$(cat rows)" "a 3.000 6.000 2.00x
b 1.000 8.000 8.00x
geometric mean 4.00x
a 1.0 4.0 4.00x
b 2.0 2.0 1.00x
geometric mean 2.00x
a 1.0 -
b 1.0 -
geometric mean -"
}
