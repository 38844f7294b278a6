#!/usr/bin/env bats
# Each export, as read by the tool that it is for.

load helpers

ODD_NAMES=('q"uo'\''te\\back' '</script><script>alert(1)</script>' 'two\x0alines;a b'
    'bad\xff\xfeutf8')

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$VGT" record -q -o tangle.vgt -- "$PROBES/export/tangle"
    "$VGT" record -q -o odd.vgt -- "$PROBES/odd_names"
    "$VGT" record -q -o threads.vgt -- "$PROBES/repeat/prodcons" >/dev/null
    "$VGT" record -q -o family.vgt -- sh -c "'$PROBES/spawn'; exec '$PROBES/signal_nested'" 3>&-
}

use() {
    TRACE=$BATS_FILE_TMPDIR/$1.vgt
}

# to FORMAT OPTION...: writes the file `out`.
to() {
    "$VGT" export "$TRACE" --to="$1" -o out "${@:2}"
}

# of_function NAME KEY OPTION...
of_function() {
    view top ".$2" --function="$1" "${@:3}"
}

need_node_package() {
    need_programs node
    [ -d "$SOURCE/node_modules/$1" ] || skip "$1 is not installed; run npm ci"
}

# annotate PROGRAM OPTION...: prints "COUNT NAME" for the total and each function.
annotate() (
    set -o pipefail
    "$@" --auto=no --show-percs=no out 2>warnings | tr -d , |
        sed -nE 's/^ *([0-9]+) +(PROGRAM TOTALS|[^:]*:(.*))$/\1 \2/p' |
        sed -E 's/^([0-9]+) [^:]*:/\1 /; s/ \[[^]]*\]$//'
    [ ! -s warnings ] || fail "$(cat warnings)"
)

# row NAME TABLE: the sum of the rows with that name.
row() {
    NAME=$1 awk 'substr($0, length($1) + 2) == ENVIRON["NAME"] { sum += $1 }
        END { printf "%.0f\n", sum }' <<<"$2"
}

sum_of_rows() {
    awk '!/PROGRAM TOTALS/ { sum += $1 } END { printf "%.0f\n", sum }' <<<"$1"
}

assert_odd_names() {
    local i
    for i in 0 1 2 3; do
        assert_equal "$(row "${ODD_NAMES[i]}" "$1")" $((1000 * (i + 1))) "${ODD_NAMES[i]}" || return
    done
}

# ---- callgrind and cachegrind ----

@test "callgrind_annotate reads the totals of all processes, in each metric" {
    use family
    to callgrind
    for metric in instructions d1_misses cycles syscalls; do
        table=$(annotate callgrind_annotate --threshold=100 --show=$metric)
        assert_equal "$(row 'PROGRAM TOTALS' "$table")" "$(total $metric)" $metric
        assert_equal "$(sum_of_rows "$table")" "$(total $metric)" "$metric of all functions"
    done
}

@test "callgrind_annotate gives recursive functions their exact inclusive cost" {
    use tangle
    to callgrind
    table=$(annotate callgrind_annotate --inclusive=yes --threshold=100 --show=instructions)
    assert_equal "$(row bottom "$table")" 100000
    assert_equal "$(row shared "$table")" 60000
    for name in fib ping pong main; do
        assert_equal "$(row $name "$table")" "$(of_function $name inclusive)" $name
    done
    assert_equal "$(sort -rn <<<"$table" | awk 'NR == 1 { print $1 }')" "$(total instructions)"
    assert_contains "$(callgrind_annotate --tree=caller --auto=no out)" ":fib (21,890x)"
}

@test "callgrind: a part of a run, and a run beyond the path limit, add up" {
    use tangle
    to callgrind --within=wrapper 2>notice
    assert_contains "$(cat notice)" "first line"
    table=$(annotate callgrind_annotate --inclusive=yes --threshold=100 --show=instructions)
    assert_equal "$(row shared "$table")" 30000
    assert_equal "$(row 'PROGRAM TOTALS' "$table")" "$(of_function wrapper inclusive)"

    TRACE=limited.vgt
    "$VGT" record -q -o $TRACE --max-paths=1000 -- "$PROBES/path_explosion" 8
    to callgrind
    table=$(annotate callgrind_annotate --inclusive=yes --threshold=100 --show=instructions)
    assert_equal "$(row token "$table")" $((10 * 3 ** 7))
    assert_equal "$(row '[entry]' "$table")" "$(total instructions)"
}

@test "cg_annotate reads the totals, and lines agree with callgrind's" {
    use tangle
    to cachegrind --metric=writes
    assert_contains "$(grep '^events:' out)" "events: writes instructions"
    table=$(annotate cg_annotate --threshold=0 --show=instructions --sort=instructions)
    assert_equal "$(row 'PROGRAM TOTALS' "$table")" "$(total instructions)"
    assert_equal "$(sum_of_rows "$table")" "$(total instructions)"
    assert_equal "$(row shared "$table")" 60000

    line_cost() {
        "$1" --show=instructions --show-percs=no out | tr -d , | awk '/return n < 2/ { print $1 }'
    }
    by_cachegrind=$(line_cost cg_annotate)
    assert_between "$by_cachegrind" 21891 "$(of_function fib self)"
    to callgrind
    assert_equal "$(line_cost callgrind_annotate)" "$by_cachegrind"
}

@test "odd names are text to callgrind_annotate and cg_annotate" {
    use odd
    to callgrind
    assert_odd_names "$(annotate callgrind_annotate --threshold=100 --show=instructions)"
    to cachegrind
    assert_odd_names "$(annotate cg_annotate --threshold=0 --show=instructions)"
}

# KCachegrind has no batch mode. It complains as it loads, so a bad last line shows that it is done.
@test "KCachegrind finds fault with no line" {
    need_programs kcachegrind dbus-run-session
    use odd
    to callgrind
    line_count=$(wc -l <out)
    echo 'not a line of the format' >>out
    HOME=$PWD XDG_RUNTIME_DIR=$PWD QT_QPA_PLATFORM=offscreen setsid \
        dbus-run-session -- kcachegrind out >log 2>&1 3>&- &
    wait_until grep -q "Invalid line" log || true
    kill -- -$!
    assert_equal "$(grep -c Loading log)" 1 "$(cat log)"
    assert_contains "$(grep Loading log)" " $((line_count + 1)) "
}

# ---- massif ----

@test "ms_print shows the exact peak, and who holds it" {
    record -- "$PROBES/heap_peak"
    to massif
    ms_print --threshold=0 out >printed
    peak=$(sed -nE 's/.* ([0-9]+) \(peak\).*/\1/p' printed)
    assert_equal "$(tr -d , <printed | awk -v n="$peak" 'NF == 6 && $1 == n { print $3 }')" \
        "$(view heap .peak_bytes)"
    assert_contains "$(grep -F '(1,000B)' printed)" "spike (heap_peak.cpp:"
    assert_contains "$(grep -F '(400,000B)' printed)" "main (heap_peak.cpp:"
    assert_equal "$(sed -n 's/^mem_heap_B=//p' out | tail -n 1)" "$(view heap .live_bytes_at_exit)"
    to chrome
    assert_equal "$(jq '[.traceEvents[].args.bytes] | max' out)" "$(view heap .peak_bytes)"
}

@test "massif takes one process, and refuses a heap that cannot be seen" {
    use family
    to massif 2>notice
    assert_contains "$(cat notice)" "--process chooses another"
    to massif --process=1
    sed -n 's/^time=//p' out | sort -nc
    ms_print out >/dev/null

    TRACE=trace.vgt
    probe lifecycle_static_stripped
    rm out
    run -2 to massif
    assert_contains "$output" "no allocator could be seen"
    [ ! -e out ]
}

@test "ms_print shows odd names as text" {
    cat >holders.c <<EOF
#include <stdlib.h>
void *first(void) { return malloc(1000); }
void *second(void) { return malloc(2000); }
int main(void) { return !first() || !second(); }
EOF
    cc -o holders holders.c
    objcopy --redefine-sym "first=$(printf 'two\nn1: 5 #lines')" \
        --redefine-sym "second=$(printf '</script>"\377')" holders
    record -- ./holders
    to massif
    ms_print --threshold=0 out >printed
    assert_contains "$(grep -F '(1,000B)' printed)" 'two\x0an1: 5 \x23lines'
    assert_contains "$(grep -F '(2,000B)' printed)" '</script>"\xff'
}

# ---- pprof ----

need_pprof() {
    PPROF=$(command -v pprof || compgen -G '/usr/lib/go-*/pkg/tool/*/pprof' | head -n 1)
    [ -n "$PPROF" ] || skip "pprof is not installed"
}

# pprof_table COLUMN OPTION...: prints "COUNT NAME"; column 1 is self, and 4 is inclusive.
pprof_table() (
    set -o pipefail
    "$PPROF" -top -nodefraction=0 "${@:2}" out | sed '1,/flat%/d' |
        awk -v column="$1" '{ count = $column; $1 = $2 = $3 = $4 = $5 = ""; sub(/^ +/, "")
            print count, $0 }'
)

@test "pprof reads each metric, and inclusive costs under recursion" {
    need_pprof
    use tangle
    to pprof --metric=writes
    assert_equal "$(sum_of_rows "$(pprof_table 1)")" "$(total writes)"
    for metric in instructions cycles syscalls; do
        assert_equal "$(sum_of_rows "$(pprof_table 1 -sample_index=$metric)")" "$(total $metric)"
    done
    table=$(pprof_table 4 -sample_index=instructions)
    assert_equal "$(row shared "$table")" 60000
    assert_equal "$(row ping "$table")" "$(of_function ping inclusive)"
}

@test "pprof: odd names are text, and shortened stacks keep self costs in every metric" {
    need_pprof
    use odd
    to pprof
    assert_odd_names "$(pprof_table 1)"
    whole=$(pprof_table 1 -sample_index=reads | grep -v '^0 ' | sort)
    to pprof --max-stacks=300
    assert_contains "$(pprof_table 4)" "[...]"
    assert_equal "$(pprof_table 1 -sample_index=reads | grep -v '^0 ' | sort)" "$whole"
}

# ---- folded ----

@test "flamegraph.pl reads the total, and draws odd names as text" {
    flamegraph=$(command -v flamegraph.pl || echo /usr/share/perl5/Devel/NYTProf/flamegraph.pl)
    [ -e "$flamegraph" ] || skip "flamegraph.pl is not installed"
    use odd
    to folded
    perl "$flamegraph" out >out.svg
    xmllint --xpath '//*[local-name() = "title"]/text()' out.svg | tr -d , >titles
    assert_contains "$(cat titles)" "all ($(total instructions) samples"
    assert_contains "$(cat titles)" 'two\x0alines\x3ba b (3000 samples'
    assert_lacks "$(cat out.svg)" "<script>alert"
}

@test "only speedscope has a limit on stacks by default" {
    # Two functions on each of 17 levels call both of the next: 2^17 stacks end in `leaf`.
    {
        echo 'void leaf(void) {} void a17(void) { leaf(); } void b17(void) { leaf(); }'
        for level in {16..1}; do
            printf "void %s$level(void) { a$((level + 1))(); b$((level + 1))(); }\n" a b
        done
        echo 'int main(void) { a1(); b1(); }'
    } >wide.c
    cc -o wide wide.c
    "$VGT" record -q -o "$TRACE" -- ./wide
    to folded 2>notice
    assert_contains "$(cat notice)" "--max-stacks=200000"
    assert_equal "$(grep -c '17;leaf ' out)" $((1 << 17))
    to pprof 2>notice
    assert_lacks "$(cat notice)" "[...]"
    to speedscope 2>notice
    assert_contains "$(cat notice)" "[...]"
}

@test "--max-stacks keeps self costs and the inclusive cost of what remains" {
    by_function() {
        awk '{ cost = $NF; sub(/ [0-9]+$/, ""); sub(/.*;/, ""); sum[$0] += cost }
            END { for (name in sum) print name, sum[name] }' out | sort
    }
    use family
    to folded --max-stacks=0
    whole=$(by_function)
    assert_lacks "$(cat out)" "[...]"
    stacks=$(wc -l <out) functions=$(wc -l <<<"$whole")
    for most in $((stacks - 1)) $(((stacks + functions) / 2)); do
        to folded --max-stacks=$most 2>notice
        assert_contains "$(cat notice)" "--max-stacks=0"
        assert_between "$(wc -l <out)" $((functions + 1)) $most
        assert_equal "$(by_function)" "$whole"
        assert_equal "$(awk '/;main[; ]/ { sum += $NF } END { print sum }' out)" \
            "$(of_function main inclusive)"
    done
}

# ---- speedscope ----

assert_fits_speedscope() {
    /usr/bin/python3 -m jsonschema -i out \
        "$SOURCE/node_modules/speedscope/dist/release/file-format-schema.json"
}

# speedscope_table COLUMN: prints "COUNT NAME"; column 1 is inclusive, and 2 is self.
speedscope_table() (
    set -o pipefail
    cp out out.speedscope.json
    CHROMIUM=${CHROMIUM:-$(command -v chromium)} \
        node "$SOURCE/tests/consumers/speedscope.js" out.speedscope.json | tr -d , |
        awk -F '\t' -v column="$1" '{ split($column, figures, " "); print figures[1], $3 }'
)

@test "speedscope shows our costs, and odd names as text" {
    need_node_package speedscope
    need_programs chromium
    use odd
    to speedscope
    assert_fits_speedscope
    assert_equal "$(jq '.profiles[0].weights | add' out)" "$(total instructions)"
    assert_odd_names "$(speedscope_table 2)"
    to speedscope-timeline
    table=$(speedscope_table 1)
    assert_odd_names "$table"
    assert_equal "$(row '[entry]' "$table")" "$(total instructions)"
}

@test "speedscope-timeline has each thread on its own clock" {
    need_node_package speedscope
    for name in threads family; do
        use $name
        to speedscope-timeline
        assert_equal "$(jq -c '[.profiles[].endValue]' out)" "$(report '[.threads[].instructions]')"
        jq -e 'all(.profiles[].events; map(.at) | . == sort)' out
    done
    use odd
    to speedscope-timeline
    assert_fits_speedscope
}

# ---- chrome ----

devtools() {
    to chrome && node "$SOURCE/tests/consumers/devtools.js" out >parsed
}

# sum_events JQ_TEST: the summed duration of what DevTools found.
sum_events() {
    jq "[.[].events[] | select($1) | .dur] | add" parsed
}

# Perfetto drops a slice that ends after the one around it.
assert_slices_nest() {
    jq -e '[.traceEvents[] | select(.ph == "X")] | group_by(.tid) | all(.[];
        reduce sort_by(.ts, -.dur)[] as $slice ({ends: [], fine: true};
            .ends |= map(select(. > $slice.ts))
            | .fine = (.fine and (.ends[-1] // infinite) >= $slice.ts + $slice.dur)
            | .ends += [$slice.ts + $slice.dur]) | .fine)' out
}

@test "DevTools reads the phases, turns and syscalls of threads and processes" {
    need_node_package @paulirish/trace_engine
    for name in family threads; do
        use $name
        devtools
        assert_slices_nest
        assert_equal "$(sum_events '.cat == "phase"')" "$(total instructions)"
        assert_equal "$(sum_events '.cat == "phase" and .name == "loader"')" "$(phase_total loader)"
        assert_equal "$(jq '[.[].events[] | select(.cat == "syscall")] | length' parsed)" \
            "$(total syscalls)"
    done
    assert_equal "$(sum_events '.cat == "turn" and .name == "thread 2"')" \
        "$(report '.threads[1].instructions')"
    assert_between "$(jq '[.traceEvents[] | select(.ph == "f")] | length' out)" 1 \
        "$(events 'length' --kind=wait)"
}

@test "DevTools reads calls at their exact length, and odd names as text" {
    need_node_package @paulirish/trace_engine
    use odd
    devtools
    assert_odd_names "$(jq -r '.[].events[] | "\(.dur // 0) \(.name)"' parsed)"
    assert_contains "$(jq -r '.[].name' parsed)" 'thread 1 ("<i>\x0a\xff)'
}

@test "chrome: a child starts where it was forked, and regions are balanced" {
    use family
    to chrome
    assert_equal "$(jq '[.traceEvents[] | select(.pid == 2) | .ts] | min' out)" \
        "$(events '.[0].instructions' --kind=fork)"

    TRACE=trace.vgt
    probe regions/scoped
    to chrome
    begun=$(events 'map(select(.kind == "region_begin")) | length')
    assert_between "$begun" 1 1000
    for type in B E; do
        assert_equal "$(jq "[.traceEvents[] | select(.ph == \"$type\")] | length" out)" "$begun"
    done
}

# ---- xml ----

@test "the XML fits its schema, holds every record, and adds up" {
    for name in family odd; do
        use $name
        to xml
        xmllint --noout --schema "$SOURCE/viewer-cli/schemas/trace.xsd" out
        assert_equal "$(xmllint --xpath 'count(/trace/stream/*)' out)" \
            "$("$VGT" dump "$TRACE" | grep -vc '^stream ')"
        assert_equal "$(xmllint --xpath 'string(sum(//path_cost/costs/@instructions))' out)" \
            "$(total instructions)"
    done
    assert_equal "$(xmllint --xpath 'string(//function[contains(@name, "alert")]/@name)' out)" \
        "${ODD_NAMES[1]}"
}

@test "the schema follows the table of records" {
    "$VGT" dump --schema | diff "$SOURCE/viewer-cli/schemas/trace.xsd" - ||
        fail "update it with: vgt dump --schema >viewer-cli/schemas/trace.xsd"
}

# ---- All formats ----

@test "a trace that is cut short exports what it has, and says so" {
    use threads
    head -c $(($(stat -c %s "$TRACE") * 3 / 4)) "$TRACE" >torn.vgt
    TRACE=torn.vgt
    for format in folded callgrind cachegrind pprof chrome speedscope speedscope-timeline xml; do
        run -0 to $format
        assert_contains "$output" "cut short"
    done
}

@test "export refuses options that a format has no use for, and keeps traces safe" {
    use tangle
    run -2 to chrome --phase=main
    assert_contains "$output" "--phase does not go with --to=chrome"
    run -2 to callgrind --max-stacks=5
    run -2 to xml --metric=reads
    run -2 "$VGT" export --to=folded -o missing/out -- touch ran
    assert_contains "$output" "cannot create"
    [ ! -e ran ]
    cp "$TRACE" out
    run -2 to folded
    assert_contains "$output" "would overwrite"
    cmp "$TRACE" out
}
