#!/usr/bin/env bats
# Runs the commands of each lab in docs/labs, and holds both what they print and what the page says
# that they print to arithmetic.
load helpers

# take_lab NAME: runs the page's commands in order. For the Nth, leaves the files N.command, N.shown
# with the page's output, and N.printed.
take_lab() {
    local command
    PAGE=$SOURCE/docs/labs/$1.md
    cp "$SOURCE/docs/labs/$1.c" .
    awk '/^```/ { step = "" }
         /^\$ / { step = sprintf("%02d", ++count); print substr($0, 3) >(step ".command"); next }
         step { print >(step ".shown") }' "$PAGE"
    for command in *.command; do
        PATH=${VGT%/*}:$PATH COLUMNS=80 bash "$command" >"${command%.*}.printed" 2>&1 3>&- ||
            fail "$(cat "$command" "${command%.*}.printed")" || return
    done
}

# output_of COMMAND_PART shown|printed: of the first such command, without commas, percentages and
# padding. Each line ends in " |".
output_of() {
    local command
    command=$(grep -lF -- "$1" ./*.command | head -n 1)
    sed -E 's/([0-9]),([0-9])/\1\2/g; s/[<+-]?[0-9.]+%//g; s/$/ |/' "${command%.*}.$2" |
        tr -s ' \n' ' '
}

# answer COMMAND_PART REGEX: holds for the page and for the real output.
answer() {
    local side
    for side in shown printed; do
        [[ $(output_of "$1" $side) =~ $2 ]] ||
            fail "$1: expected to be $side: $2" "in: $(output_of "$1" $side)" || return
    done
}

# figure COMMAND_PART REGEX: the regex's group in the real output, where the page's may differ.
figure() {
    [[ $(output_of "$1" printed) =~ $2 ]] || fail "$1: no $2 in: $(output_of "$1" printed)" || return
    echo "${BASH_REMATCH[1]}"
}

# says NUMBER...: the page's prose has them.
says() {
    local number
    for number; do
        sed '/^```/,/^```/d' "$PAGE" | tr -d , | grep -qw "$number" ||
            fail "the text lacks $number" || return
    done
}

@test "the list of labs has each lab, and each lab has a test" {
    local program lab
    for program in "$SOURCE"/docs/labs/*.c; do
        lab=$(basename "$program" .c)
        grep -qF "($lab.md)" "$SOURCE/docs/labs/README.md"
        grep -qx "    take_lab $lab" "$BATS_TEST_FILENAME"
    done
}

@test "what runs before main" {
    take_lab before_main
    local pages=$((65536 * 4 / 4096)) before in_main dynamic static

    answer '-o dynamic.vgt' '^constructor \| main \| exit handler \| destructor \| $'
    answer 'vgt startup' 'costliest is (\| )?fill_squares'
    before=$(figure 'vgt startup' '\| ([0-9]+) [0-9 ]+ before main')
    in_main=$(figure 'vgt startup' '\| ([0-9]+) [0-9 ]+ in main')
    assert_between $((before / in_main)) 300 3000 "instructions before main for each in it"

    answer 'vgt annotate' " $pages $pages 13 squares"
    says $pages

    dynamic=$(figure 'vgt diff' 'phase old [^|]*\| loader ([0-9]+)')
    static=$(figure 'vgt diff' 'phase old [^|]*\| loader [0-9]+ ([0-9]+)')
    assert_between "$static" 1 $((dynamic / 2)) "the static program's loader phase"
}

@test "recursion and call counts" {
    take_lab recursion
    local n fibonacci=(0 1) plain optimised remembered
    for n in {2..25}; do
        fibonacci[n]=$((fibonacci[n - 1] + fibonacci[n - 2]))
    done
    local leaves=${fibonacci[25]}
    local inner=$((leaves - 1)) calls=$((2 * leaves - 1))

    answer '-o fib.vgt' "^${fibonacci[24]} \| ${fibonacci[24]} \| $"
    answer 'vgt tree' " $calls fib "
    answer 'vgt tree' " $((2 * 23 + 1)) fib_memo "
    says $calls "$leaves" $inner 47

    # One row, whose inclusive cost is its self cost.
    assert_equal "$(output_of 'vgt tree' printed | grep -o "[0-9] fib " | wc -l)" 1
    plain=$(figure 'vgt tree' " ([0-9]+) $calls fib ")
    assert_equal "$(figure 'vgt tree' " ([0-9]+) $plain $calls fib ")" "$plain"

    assert_equal $(($(figure 'vgt annotate' ' ([0-9]+) 8 if') % calls)) 0
    assert_equal $(($(figure 'vgt annotate' ' ([0-9]+) 9 return') % leaves)) 0
    assert_equal $(($(figure 'vgt annotate' ' ([0-9]+) 10 return') % inner)) 0
    n=$((calls * 10 + leaves * 3 + inner * 10))
    assert_contains "$(output_of 'vgt tree' shown)" " $n $n $calls fib "
    says $n

    remembered=$(figure 'vgt tree' ' ([0-9]+) 47 fib_memo')
    optimised=$(figure 'vgt top' '\| ([0-9]+) [0-9 ]+ fib')
    assert_between "$remembered" 47 $((plain / 1000))
    assert_between "$optimised" $((remembered * 100)) "$plain"
    assert_between "$(figure 'vgt top' ' ([0-9]+) fib')" 1 $((calls - 1)) "calls at -O2"
}

@test "rows against columns" {
    take_lab matrix
    local reads=$((256 * 256)) cache_lines=$((256 * 256 * 4 / 64))

    answer 'vgt report' "by_columns at matrix.c:24.* $((256 * 4)) "
    answer 'memory matrix.vgt' " $cache_lines $reads 4 matrix[^ ]* by_rows"
    answer 'memory matrix.vgt' " $reads $reads $((256 * 4)) matrix[^ ]* by_columns"
    answer 'memory matrix.vgt' 'mostly conflict misses'
    says $reads $cache_lines

    # At most a cache's worth of lines is left over from by_rows.
    assert_between "$(figure './padded' " ([0-9]+) $reads $((272 * 4)) matrix[^ ]* by_columns")" \
        $((cache_lines - 32768 / 64)) $cache_lines
    answer './padded' " $cache_lines [0-9]+ 0 $((2 * reads)) $cache_lines matrix "

    answer 'll_misses' "code \| $cache_lines $reads $cache_lines 4 matrix[^ ]* by_rows"
    assert_lacks "$(output_of 'll_misses' printed)" by_columns
}

@test "a heap peak" {
    take_lab heap_peak
    local capacity=16 allocations=1 bytes=64 copies=0
    while [ $capacity -lt 100000 ]; do
        copies=$((copies + capacity)) capacity=$((2 * capacity)) allocations=$((allocations + 1))
        bytes=$((bytes + 4 * capacity))
    done
    local peak=$((4 * (capacity + capacity / 2)))

    answer 'heap growing.vgt' "peaked at $peak bytes in 2 blocks"
    answer 'heap growing.vgt' " $peak 2 grow "
    answer 'heap growing.vgt' " $allocations allocations took $bytes bytes"
    answer 'vgt annotate' " $copies $copies 19 larger"
    answer './reserved' "peaked at $((4 * 100000)) bytes in 1 block"
    says $peak $allocations $bytes $copies
}

@test "false sharing" {
    take_lab false_sharing
    local slot writes=100000

    answer 'sharing packed.vgt' " $((4 * writes - 1)) 1 false slots "
    for slot in 0 1 2 3; do
        answer 'sharing packed.vgt' \
            " $((8 * slot))-$((8 * slot + 7)) slots.$slot..count $((slot + 2)) 0 $writes work"
    done
    says $((4 * writes - 1)) $((4 * (64 - 8)))
    answer 'vgt top' '\| 4 4 4 work'
    answer './halves' " $((2 * (2 * writes - 1))) 2 false slots "
    answer './padded' '^No sharing was found'
}

@test "catching a regression" {
    take_lab regression
    local calls=$((100 * (80 + 1))) wide_calls=$((100 * (800 + 1))) narrow wide
    local cause='\+([0-9]+) more calls main > replace_tabs > [_a-z0-9]*strlen[_a-z0-9]* regression.c:13'

    answer 'vgt repeat' 'All 3 runs are identical'
    answer '-o old.vgt' '^100 spaces'
    answer '-o new.vgt' '^100 spaces'
    answer 'diff old.vgt' " 100 (\| )?to (\| )?$calls (\| )?calls"
    answer 'diff old.vgt' "call path line \| $cause"
    answer 'diff old.vgt' 'status 1 \| $'
    answer 'vgt top' " $calls replace_tabs "
    says $calls $wide_calls

    answer 'diff old-wide.vgt' "call path line \| $cause"
    assert_equal "$(figure 'diff old-wide.vgt' ' 100 [| ]*to [| ]*([0-9]+)')" $wide_calls
    narrow=$(figure 'diff old.vgt' "$cause")
    wide=$(figure 'diff old-wide.vgt' "$cause")
    assert_between $((wide / narrow)) 11 99 "growth of the extra cost"
}
