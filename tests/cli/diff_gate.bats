# Limits, suites, baselines, the formats for CI, and the manual's recipes.
load helpers
load diff

# `step` costs 20 more in each of 10 calls.
dearer() {
    version -g -DSTEP_COST=120
}

@test "a limit is kept up to its very amount, and broken beyond" {
    old=$(version -g) new=$(dearer)
    assert_status 0 'The limit is kept' "$old" "$new" --limit=instructions=200
    assert_status 1 'The limit is broken' "$old" "$new" --limit=instructions=199
    assert_status 0 'kept' "$old" "$new" --limit=instructions=20%,function=step
    assert_status 1 'broken' "$old" "$new" --limit=instructions=19.999%,function=step
    assert_status 1 '1 of 2 limits' "$old" "$new" --limit=allocs=0 --limit=instructions=0
    assert_status 0 'kept' "$new" "$old" --limit=instructions=0
    assert_status 0 'costs more per call' "$old" "$new"
}

@test "limits are narrowed by phase and function" {
    old=$(version -g) new=$(version -g -DCONSTRUCTOR -DRENAMED)
    assert_status 0 'kept' "$old" "$new" --limit=instructions=0,phase=main
    assert_status 1 'start_up' "$old" "$new" --limit=instructions=1,000,phase=constructors
    assert_status 0 'kept' "$old" "$new" --limit=instructions=0 --function=tally
    assert_status 0 'kept' "$old" "$new" --limit=instructions=0,function=count_words
}

@test "a limit is narrowed by region" {
    cat >regions.c <<EOF
#include "$SOURCE/tests/probes/probe.h"
#include "$SOURCE/vg-timeline/include/vgtimeline.h"
LEAF(work, 1000);
int main(int count, char **words) {
    VGT_REGION_BEGIN("steady"); work(); VGT_REGION_END();
    VGT_REGION_BEGIN("growing"); while (count--) work(); VGT_REGION_END();
}
EOF
    cc -I"$SOURCE/vg-timeline/include" -o regions regions.c
    trace old -- ./regions
    trace new -- ./regions more
    assert_status 0 'kept' old.vgt new.vgt --limit=instructions=0,region=steady
    assert_status 1 'work is called more often' old.vgt new.vgt --limit=instructions=999,region=growing
    assert_status 2 'nothing ran' old.vgt new.vgt --limit=instructions=1%,region=work
    assert_status 0 'kept' old.vgt new.vgt --limit=instructions=0,function=work,region=steady
    assert_status 0 'kept' old.vgt new.vgt --limit=instructions=100%,function=work --region=growing
    assert_status 1 'broken' old.vgt new.vgt --limit=instructions=99%,function=work,region=growing
    assert_status 2 'nothing ran' old.vgt new.vgt --limit=instructions=0,function=_dl_start,region=steady
    compare old.vgt new.vgt --phase=main
    assert_json '[.regions[].name]' '["growing"]'
}

@test "a broken limit decides which metric is explained" {
    old=$(version -g) new=$(version -g -DLABELS -DSTEPS=1000)
    run -1 "$VGT" diff "$old" "$new" --limit=allocs=0
    assert_contains "${lines[0]}" 'main > audit > make_label'
    assert_status 1 '+100 allocations' "$old" "$new" --limit=allocs=0,exclude=allocator+system
    assert_status 1 'broken' "$old" "$(version -g -DPROBES_CONFIG)" --limit=syscalls=0 --exclude=system
}

@test "a static program's libc is the system's, unless its place is in doubt" {
    cat >digits.c <<'EOF'
#include <stdio.h>
void spin(void);
int main(void) { char text[99]; spin(); return snprintf(text, sizeof text, "%0*d", WIDTH, 1) != WIDTH; }
EOF
    printf '%s\n' 'void spin(void) { __asm__ volatile(".rept " NOPS "\nnop\n.endr"); }' >spin.c
    build() {
        cc -static -DWIDTH="$2" -DNOPS="\"$3\"" -o digits digits.c "${@:4}" spin.c
        trace "$1" --env=clean -- ./digits
    }
    build old 10 1
    build wider 90 1
    build longer 90 8
    assert_status 1 broken old.vgt wider.vgt --limit=instructions=0,exclude=allocator
    assert_status 0 kept old.vgt wider.vgt --limit=instructions=0,exclude=allocator+system
    compare old.vgt longer.vgt --exclude=allocator,system
    assert_json .totals.instructions 7
    # Named after libc, spin.c is laid out after it.
    build late 10 1 -g -lc
    build later 10 8 -g -lc
    compare late.vgt later.vgt --exclude=system --function=spin
    assert_json .totals.instructions 7
}

@test "a run that crashed, failed or was cut short never passes" {
    old=$(version -g)
    assert_status 2 'killed by SIGABRT' "$old" "$(version -g -DCRASH)" --limit=instructions=100%
    assert_status 2 'the old run crashed' "$(version -g -DCRASH)" "$old" --limit=instructions=100%
    assert_status 2 'the new one with 3' "$old" "$(version -g -DSTATUS=3)" --limit=instructions=100%
    assert_status 0 'killed by SIGABRT' "$old" "$(version -g -DCRASH)"
    trace killed -- "$PROBES/killed" outside
    assert_status 2 'cut short' killed.vgt killed.vgt --limit=instructions=100%
    trace child -- sh -c "$PROBES/fault_fatal; true"
    assert_status 2 'child process' child.vgt child.vgt --limit=instructions=100%
    echo 'no trace' >bad.vgt
    assert_status 2 'bad.vgt' "$old" bad.vgt --limit=instructions=100%
}

@test "a selector that matches nothing never passes" {
    old=$(version -g)
    assert_status 2 'near names: audit' "$old" "$old" --limit=instructions=1%,function=audti
    assert_status 2 'nothing ran' "$old" "$old" --limit=instructions=1%,function=audit,phase=exit
    assert_status 2 'nothing ran' "$old" "$old" --limit=instructions=1% --thread=2
    assert_status 2 'in the new run' "$old" "$(version -g -DUNVERIFIED)" --limit=instructions=1%,function=verify
}

@test "a limit on a function that is inlined at one of its calls needs debug information" {
    cat >halves.c <<'EOF'
static volatile int sink;
static inline void work(void) { for (int i = 0; i < 1000; i++) sink += i; }
static void (*volatile by_pointer)(void) = work;
__attribute__((noinline)) void first(void) { by_pointer(); sink++; }
__attribute__((noinline)) void second(void) { CALL(); sink++; }
int main(void) { first(); second(); }
EOF
    for debug in -g0 -g; do
        cc -O2 $debug -DCALL=by_pointer -o old halves.c
        cc -O2 $debug -DCALL=work -o new halves.c
        trace "old$debug" -- ./old
        trace "new$debug" -- ./new
    done
    assert_status 2 'inline work into second' old-g0.vgt new-g0.vgt --limit=instructions=1%,function=work
    assert_status 0 'kept' old-g.vgt new-g.vgt --limit=instructions=1%,function=work
    assert_status 0 'kept' new-g.vgt old-g.vgt --limit=instructions=1%,function=work
}

@test "metrics that cannot be compared cannot be gated on" {
    compile program
    trace old -- ./program
    trace new --D1=16384,4,64 -- ./program
    for metric in d1_misses ll_misses cycles; do
        assert_status 2 'the D1 cache was 32768,8,64 and is 16384,4,64' old.vgt new.vgt "--limit=$metric=500%"
    done
    assert_status 0 'Set-up differs (D1 cache)' old.vgt new.vgt --limit=instructions=0 --limit=i1_misses=0
    trace bare -- "$PROBES/lifecycle_static_stripped"
    assert_status 2 'no allocator could be seen' bare.vgt bare.vgt --limit=allocs=0
    assert_status 2 'real time' old.vgt old.vgt --limit=wall_nanoseconds=1%
}

@test "a limit that makes no sense is refused" {
    old=$(version -g)
    for limit in instructions instructions= instructions=-1 instructions=1.5 instructions=0,5% \
        instructions=1%% speed=1% instructions=1%,colour=red instructions=1%,phase= \
        instructions=1%,exclude=me instructions=99999999999999999999; do
        assert_status 2 "--limit=$limit: " "$old" "$old" "--limit=$limit"
    done
}

@test "limits stand in a rules file" {
    old=$(version -g) new=$(dearer)
    printf '\xef\xbb\xbf<rules>\r\n<limit metric="allocs" max="0"/>\r\n%s\r\n</rules>\r\n' \
        '<limit metric="instructions" max="10%" function="advance" exclude="allocator loader"/>' >limits.xml
    assert_status 1 '1 of 2 limits' "$old" "$new" --rules=limits.xml
    assert_status 0 'All limits are kept' "$old" "$old" --rules=limits.xml
    printf '<rules>\n<limit metric="allocs" max="few"/></rules>' >limits.xml
    assert_status 2 'limits.xml:2' "$old" "$new" --rules=limits.xml
    echo '<rules/>' >limits.xml
    assert_status 2 'no <limit>' "$old" "$new" --rules=limits.xml
}

@test "two folders compare by file name" {
    mkdir old new
    cp "$(version -g)" old/same.vgt
    cp old/same.vgt old/slower.vgt
    cp old/same.vgt new/same.vgt
    cp old/same.vgt new/fresh.vgt
    cp "$(dearer)" new/slower.vgt
    echo notes >old/README
    "$VGT" diff old new --format=json >diff.json
    assert_json '[.traces[] | [.name, .status]]' '[["fresh.vgt","added"],["same.vgt","same"],["slower.vgt","changed"]]'
    assert_json '[.totals.instructions, .causes[0].trace, .causes[0].path[-1]]' '[200,"slower.vgt","step"]'
    assert_status 0 'kept' old new --limit=instructions=1%
    assert_status 1 'slower.vgt: main > advance > step' old new --limit=instructions=0
    assert_status 2 'matches nothing in any trace' old new --limit=instructions=0,function=absent
    rm new/same.vgt
    assert_status 0 '1 missing' old new
    assert_status 2 'same.vgt: the new folder lacks it' old new --limit=instructions=1%
    : >new/same.vgt
    assert_status 2 'new/same.vgt' old new --limit=instructions=1%
    rm {old,new}/same.vgt
    mkdir old/deep new/deep
    mv old/slower.vgt old/deep/run
    mv new/slower.vgt new/deep/run
    assert_status 1 'deep/run: main > advance' old new --limit=instructions=0
    mkdir empty
    assert_status 2 'no pair' empty new --limit=instructions=1%
}

@test "a baseline gives the same diff as its trace, but for the syscalls' order" {
    old=$(version -g) new=$(version -g -DLABELS -DRENAMED -DINLINED -DCONSTRUCTOR)
    "$VGT" baseline "$old" -o baseline.vgt
    compare "$old" "$new"
    whole=$(json 'del(.next, .notes)')
    compare baseline.vgt "$new"
    assert_json 'del(.next, .notes)' "$whole"
    assert_equal "$(TRACE=baseline.vgt report '[.totals, .phases, has("syscalls")]')" \
        "$(TRACE=$old report '[.totals, .phases, false]')"
    run -2 "$VGT" events baseline.vgt
    assert_contains "$output" 'this is a baseline'
    run -2 "$VGT" baseline "$(version -g -DCRASH)" -o crashed.vgt
    [ ! -e crashed.vgt ]
}

@test "a baseline keeps processes and drops a million events" {
    trace storm -- sh -c "$PROBES/syscall_storm; true"
    "$VGT" baseline storm.vgt -o baseline.vgt
    assert_equal "$("$VGT" dump baseline.vgt | grep -ci '^ *syscall')" 0
    compare baseline.vgt storm.vgt --process=2 --limit=syscalls=0
    assert_json '.old_totals.syscalls > 1000000' true
    compare storm.vgt storm.vgt
    assert_json .sequences '[]'
}

@test "JUnit has a case for each limit, and Markdown keeps names as text" {
    old=$(version -g) new=$(dearer)
    run -2 --separate-stderr "$VGT" diff "$old" "$new" --format=junit --limit=allocs=0 \
        --limit=instructions=0 --limit=reads=0,function=absent
    assert_equal "$(/usr/bin/python3 -c 'import sys, junitparser
for suite in junitparser.JUnitXml.fromstring(sys.stdin.buffer.read()):
    print(*[[type(result).__name__ for result in case.result] for case in suite])' <<<"$output")" \
        "[] ['Failure'] ['Error']"
    trace odd -- "$PROBES/odd_names"
    run -0 "$VGT" diff "$old" odd.vgt --format=markdown --by=function --rows=0
    assert_contains "$output" '| \</script>\<script>alert(1)\</script> |'
    "$VGT" diff "$old" odd.vgt --format=xml | xmllint --noout -
}

# ---- The manual's recipes ----

# recipe NAME: writes the script whose second line names it.
recipe() {
    NAME=$1 awk '/^```/ { inside = 0 } index($0, "# " ENVIRON["NAME"]) == 1 { inside = 1; print "#!/bin/sh" } inside' \
        "$SOURCE/docs/diff.md" >"$BATS_TEST_TMPDIR/$1"
    chmod +x "$BATS_TEST_TMPDIR/$1"
}

# commit MESSAGE FLAGS: a version of the project that is built with these flags.
commit() {
    printf 'app: Makefile\n\tcc -g %s -o app %s\n' "$2" "$CHANGES" >Makefile
    git add .
    git -c user.name=test -c user.email=test@example.invalid commit -qm "$1"
}

start_project() {
    need_programs git make
    PATH=$(dirname "$VGT"):$PATH
    git init -q project
    cd project || return
    mkdir bench
    touch bench/small.txt
    printf 'app\nperf\n*.vgt\n' >.gitignore
    echo '<rules><limit metric="instructions" max="1%"/><limit metric="allocs" max="0"/></rules>' >limits.xml
    commit first ''
}

@test "the manual's CI recipe" {
    recipe perf-gate.sh
    start_project
    commit harmless -DRENAMED
    run -0 ../perf-gate.sh HEAD~ 3>&-
    commit regression -DLABELS
    run -1 ../perf-gate.sh HEAD~ 3>&-
    assert_contains "$(head -n 1 perf/summary.md)" 'small.vgt: main > audit > make_label'
    assert_equal "$(xmllint --xpath 'string(/testsuites/@failures)' perf/junit.xml)" 2
}

@test "the manual's recipe for git bisect" {
    recipe perf-bisect.sh
    start_project
    make -s
    vgt baseline -o good.vgt --env=clean --seed=1 -- ./app bench/small.txt 3>&-
    commit 'does not build' '--no-such-option'
    commit harmless -DRENAMED
    commit regression '-DRENAMED -DLABELS'
    commit later '-DRENAMED -DLABELS -DINLINED'
    git bisect start HEAD HEAD~4
    git bisect run ../perf-bisect.sh 3>&-
    assert_equal "$(git log -1 --format=%s refs/bisect/bad)" regression
}
