# What `vgt diff` names as the cause, and what it sees through.
load helpers
load diff

@test "a trace against itself is empty" {
    compare "$(version -g)" "$(version -g)" --by=path
    assert_json '[.totals[]] | unique' '[0]'
    assert_json '[.causes, .matches, .sequences, .setup_differences, .functions, .lines, .paths] | add' '[]'
}

@test "a single added instruction is found and placed" {
    compare "$(version -g)" "$(version -g -DNOP)"
    assert_json '[.causes[] | [.path, .change, .line]]' \
        "[[[\"main\",\"advance\"],1,$(grep -n 'the added instruction' "$CHANGES" | cut -d : -f 1)]]"
    assert_json '[.lines[] | [.name, .change]]' '[["advance",1]]'
}

@test "a new call is first, past a rename, an inlining and a moved folder" {
    for flags in -O0 -O2 '-O2 -g'; do
        # shellcheck disable=SC2086 # several flags
        old=$(version $flags) new=$(version $flags -DLABELS -DRENAMED -DINLINED -DSHIFTED)
        compare "$old" "$new"
        assert_json '.causes[0] | [.path, .kind, .new_calls]' '[["main","audit","make_label"],"new",100]'
        assert_json '[.matches[] | [.kind, .old, .new]] | sort' \
            '[["inlined","mix","in hash_all"],["renamed","tally","count_words"]]'
        # Inlining saves 500 calls of a few instructions each; the functions' work is 100 times that.
        assert_json '[.causes[1:][] | select(.change | fabs > 500 * 10)]' '[]'
        assert_contains "$("$VGT" diff "$old" "$new" | head -n 1)" 'main > audit > make_label is a new call'
    done
}

@test "a change is split into more calls and dearer calls" {
    compare "$(version -g)" "$(version -g -DSTEPS=15 -DSTEP_COST=120)"
    assert_json '.causes[0] | [.path, .more_calls, .per_call, .old_calls, .new_calls]' \
        "[[\"main\",\"advance\",\"step\"],$((5 * 100)),$((15 * 20)),10,15]"
}

@test "a function that got dearer for all its callers is one cause" {
    compare "$(version -g)" "$(version -g -DSHARED_COST=300)"
    assert_json '[.causes[] | [.path, .kind, .change, .paths]]' '[[["main","store","shared"],"per_call",300,2]]'
}

@test "a vanished call is marked, and one that only moved is no cause" {
    compare "$(version -g)" "$(version -g -DUNVERIFIED)"
    assert_json '.causes[0] | [.path, .kind, .change]' '[["main","load","verify"],"vanished",-3000]'
    compare "$(version -g)" "$(version -g -DVERIFIED_LATER)"
    assert_json '[.causes[] | select(.change | fabs > 1)]' '[]'
    assert_json .matches '[{"kind":"moved","old":"load > verify","new":"store > verify"}]'
}

@test "a worse stride is found though the instructions are the same" {
    compare "$(version -g)" "$(version -g -DBY_COLUMNS)"
    assert_json '[.metric, .totals.instructions, .causes[0].path]' '["d1_misses",0,["main","sum_matrix"]]'
    # Every element now misses, where one in eight did.
    assert_between "$(json '.causes[0].change')" $((128 * 128 * 7 / 8 - 50)) $((128 * 128 * 7 / 8 + 50))
}

@test "compiler suffixes and Rust hashes make no difference" {
    compile plain
    rust() { echo "_ZN5crate5tally17h${1}E"; }
    objcopy --redefine-sym tally="$(rust 0123456789abcdef)" --redefine-sym load=load.llvm.1 plain old
    objcopy --redefine-sym tally="$(rust fedcba9876543210).llvm.77" --redefine-sym load=load.llvm.22 \
        --redefine-sym audit=audit.constprop.0 --redefine-sym store=store.isra.3 \
        --redefine-sym talk=talk.part.1 --redefine-sym grow=grow.part.0.cold plain new
    trace old -- ./old
    trace new -- ./new
    compare old.vgt new.vgt
    assert_json '[.causes, .matches, .functions] | add' '[]'
    assert_status 0 'kept' old.vgt new.vgt --limit=instructions=0,function=audit
}

@test "shifted lines make no difference" {
    compare "$(version -g)" "$(version -g -DSHIFTED -DSTEPS=11)"
    assert_json '[.lines[] | select(.line) | [.name, .line - .old_line > 400]] | unique' '[["advance",true]]'
}

@test "a realloc that moves its block is the allocator's doing" {
    old=$(version -g) new=$(version -g -DHEMMED_IN)
    compare "$old" "$new" --metric=instructions
    assert_json '.causes[0] | [.path, .owner]' '[["main","grow","realloc"],"allocator"]'
    assert_json '[.owners[].name]' '["allocator"]'
    assert_status 1 'in the allocator' "$old" "$new" --limit=instructions=0
    assert_status 0 'kept' "$old" "$new" --limit=instructions=0,exclude=allocator
}

@test "memset has no cliff in instructions where it turns to rep" {
    compare "$(version -g)" "$(version -g -DCLEARED_BYTES=2049)"
    assert_between "$(json .totals.instructions)" -200 20
}

@test "stripped code falls back to its object" {
    compare "$(version -s)" "$(version -s -DSTEPS=15)"
    assert_json '[.causes[].path[-1], .matches[].kind]' '["[program]","stripped"]'
    assert_between "$(json .change)" 500 550
    compare "$(version -g)" "$(version -s)"
    assert_json '[.causes[] | select(.change | fabs > 100)]' '[]'
}

@test "a build with debug information compares with one without" {
    compare "$(version -O2 -g -DINLINED)" "$(version -O2 -DINLINED)"
    assert_json .causes '[]'
}

@test "more variables are stated first, with the phase that pays for them" {
    compile program
    trace old -- ./program
    # shellcheck disable=SC2046 # one word for each variable
    (export $(seq -f 'EXTRA_%g=value' 50) && trace new -- ./program)
    compare old.vgt new.vgt
    assert_json '[.setup_differences[].name]' '["environment"]'
    assert_json '[.causes[0].owner, (.phases | max_by(.change).name)]' '["loader","loader"]'
    assert_contains "$(json '.notices[0]')" 'The loader phase'
    assert_contains "$("$VGT" diff old.vgt new.vgt | head -n 1)" 'Set-up differs (environment)'
    assert_status 0 'kept' old.vgt new.vgt --limit=instructions=0.1%,exclude=loader
}

@test "another libc and other arguments are stated" {
    compile program
    mkdir a b
    cp "$(cc -print-file-name=libc.so.6)" a
    cp a/libc.so.6 b
    note=$(readelf -SW b/libc.so.6 | sed -n 's/.*\.note\.gnu\.build-id *NOTE *[0-9a-f]* \([0-9a-f]*\) .*/\1/p')
    printf 'else' | dd of=b/libc.so.6 bs=1 seek=$((16#$note + 16)) conv=notrunc status=none
    LD_LIBRARY_PATH=a trace old -- ./program
    LD_LIBRARY_PATH=b trace new -- ./program fast
    compare old.vgt new.vgt
    assert_json '[.setup_differences[].name]' '["arguments","libc.so.6"]'
}

@test "one insertion among the syscalls is one row" {
    compare "$(version -g)" "$(version -g -DPROBES_CONFIG)"
    assert_json '[.sequences[] | [.kind, .change, .count, .text, (.stack | any(. == "probe_config"))]]' \
        '[["syscall","added",2,"openat /dev/null, close",true]]'
}

@test "a new constructor is a cause and a row" {
    compare "$(version -g)" "$(version -g -DCONSTRUCTOR)"
    assert_json '.causes[0] | [.path[-1], .kind]' '["start_up","new"]'
    assert_between "$(json '.phases[] | select(.name == "constructors").change')" 7000 7030
    assert_json '[.sequences[] | [.kind, .change, .name]]' '[["constructor","added","start_up (program)"]]'
}

@test "libraries that are added, removed and reordered" {
    echo 'int unused;' | cc -shared -x c -o libone.so -
    for name in two three gone fresh; do
        cp libone.so "lib$name.so"
    done
    compile old -L. -Wl,--no-as-needed,-rpath,. -lone -ltwo -lthree -lgone
    compile new -L. -Wl,--no-as-needed,-rpath,. -ltwo -lthree -lone -lfresh
    trace old -- ./old
    trace new -- ./new
    compare old.vgt new.vgt
    assert_json '[.sequences[] | select(.kind == "library") | [.change, .name]] | sort' \
        '[["added","libfresh.so"],["removed","libgone.so"],["reordered","libone.so"]]'
}

@test "a C++ argument that is now copied" {
    for flags in -O0 '-O2 -g'; do
        # shellcheck disable=SC2086 # several flags
        c++ $flags -o old "$SOURCE/tests/probes/diff/by_value.cpp"
        # shellcheck disable=SC2086
        c++ $flags -DBY_VALUE -o new "$SOURCE/tests/probes/diff/by_value.cpp"
        trace old -- ./old
        trace new -- ./new
        compare old.vgt new.vgt
        assert_json '[.totals.allocs, .causes[0].kind, .causes[0].path[:2]]' '[200,"new",["main","lexer::count_reserved"]]'
        assert_contains "$("$VGT" diff old.vgt new.vgt | head -n 1)" 'lexer::count_reserved > '
    done
}

@test "a Rust function that now sorts" {
    need_programs rustc
    rustc -O -C metadata=old -o old "$SOURCE/tests/probes/diff/sorting.rs"
    rustc -O -C metadata=new --cfg sorts -o new "$SOURCE/tests/probes/diff/sorting.rs"
    trace old -- ./old
    trace new -- ./new
    compare old.vgt new.vgt
    assert_json '.causes[0].path[:2]' '["sorting::main","sorting::smallest"]'
}

@test "regressions that are planted in generated programs" {
    VGT_BUILD=$BUILD "$SOURCE/tests/probes/diff/plant.py" --count=5 3>&-
}

@test "inlined code that runs more often is not said to cost more per call" {
    cat >loop.c <<EOF
static volatile long sum;
static inline __attribute__((always_inline)) void mix(long x) { sum = sum * 31 + x; sum ^= sum >> 7; }
int main(void) { for (long i = 0; i < TURNS; i++) mix(i); }
EOF
    for turns in 1000 1200; do
        cc -g -DTURNS=$turns -o loop loop.c
        trace $turns -- ./loop
    done
    assert_status 0 'main > mix does more work' 1000.vgt 1200.vgt
}

@test "linking statically is told by the loader's absence" {
    assert_status 0 '(the dynamic loader) no longer runs' "$(version -g)" "$(version -g -static)"
    assert_status 0 '(the dynamic loader) now runs' "$(version -g -static)" "$(version -g)"
}

@test "a change inside a static program's libc is one cause" {
    cat >format.c <<EOF
#include <stdio.h>
int main(void) { char text[99]; for (int i = 0; i < 100; i++) snprintf(text, 99, FORMAT, i, i); }
EOF
    cc -g -static -DFORMAT='"%d"' -o format format.c
    trace old -- ./format
    cc -g -static -DFORMAT='"%d %x"' -o format format.c
    trace new -- ./format
    compare old.vgt new.vgt --phase=main
    assert_json '[.causes[0].path[:2], .causes[0].change > 0.99 * .change]' '[["main","snprintf"],true]'
}
