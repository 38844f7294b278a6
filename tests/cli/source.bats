# Source lines, inlined functions and `vgt annotate`. The probe's head gives the right figures.
load helpers

INLINED=$SOURCE/tests/probes/source/inlined.cpp

# line_of WORDS [FILE]: the number of the line whose comment they are.
line_of() {
    grep -n "// $1\$" "${2:-$INLINED}" | cut -d: -f1
}

# line_cost WORDS JQ_FILTER [OPTION...]
line_cost() {
    view top ".lines[] | select(.line == $(line_of "$1") and (.file | endswith(\"/inlined.cpp\")))
        | $2" --by=line "${@:3}"
}

# build_here [FLAG...]: makes ./program from a copy of the source in src/.
build_here() {
    mkdir -p src
    cp "$INLINED" src/
    g++ -O2 -g "$@" -o program src/inlined.cpp
}

assert_inlined_frames() {
    assert_cost 'often;host;shapes::Box::outer;shapes::Box::inner' $((3 * 70))
    assert_cost 'seldom;host;shapes::Box::outer;shapes::Box::inner' 70
    assert_cost 'shapes::Box::outer;(anonymous namespace)::Lid::shut' $((4 * 50))
    assert_only_path 'host;shapes::Box::outer;leaf' $((4 * 100))
    assert_equal "$(line_cost 'inner work' '[.self, .inclusive]')" "[280,280]"
    assert_equal "$(line_cost 'inlined call' '[.self, .inclusive]')" "[0,280]"
    assert_equal "$(line_cost 'real call' '[.self, .inclusive, .calls]')" "[4,404,4]"
}

@test "GCC's inlined functions are frames, with DWARF 5, DWARF 4, and compressed after LTO" {
    for build in gcc5 gcc4 gcc_lto; do
        probe "source/$build"
        assert_inlined_frames
    done
}

@test "Clang's inlined functions are frames, with DWARF 5 and 4" {
    need_probe source/clang5
    for build in clang5 clang4; do
        probe "source/$build"
        assert_inlined_frames
    done
}

@test "Rust's inlined functions are frames" {
    need_probe source/rust
    probe source/rust
    assert_only_path 'inlined::host;inlined::shapes::inner' 70
    assert_equal "$(view annotate '.lines[] | [.line, .self]' -f inlined::shapes::inner)" \
        "[$(line_of 'inner work' "${INLINED%.cpp}.rs"),70]"
}

@test "each instruction has the line that addr2line gives" {
    probe source/gcc5
    view top '.instructions[] | select(.object == "gcc5" and .line) | "\(.address) \(.line)"' \
        --by=instruction >ours
    assert_between "$(wc -l <ours)" 1250 1400 instructions
    assert_equal "$(cut -d' ' -f2 ours)" \
        "$(cut -d' ' -f1 ours | addr2line -e "$PROBES/source/gcc5" | sed 's/.*://; s/ .*//')"
}

@test "selectors take inlined functions and aliases, and selections add up" {
    probe source/gcc5
    assert_equal "$(view top .total --within=shapes::Box::inner)" 280
    assert_equal "$(view top '[.self, .inclusive]' -f shapes::Box::outer)" \
        "[$((4 * 31)),$((4 * (31 + 70 + 50 + 100)))]"
    assert_equal "$(view top '.callers[] | [.function, .calls, .line]' -f other_name)" \
        "[\"shapes::Box::outer\",4,$(line_of 'real call')]"
    assert_equal "$(line_cost 'inner work' .self --within=seldom)" 70
    for option in --metric=cycles --phase=main --within=often; do
        assert_equal "$(view top '([.lines[].self] | add) == .total' --by=line "$option")" true
    done
}

@test "two inlined lambdas of one function stay apart" {
    probe source/gcc5
    assert_equal "$(view top '[.functions[] | select(.function | startswith("lambdas::")) | .self]')" "[13,11]"
}

@test "a recursive line counts once, and its speed-up follows Amdahl's law" {
    probe source/gcc5
    local whole
    whole=$(view top .inclusive -f descend)
    assert_between "$(line_cost 'recursive call' .inclusive)" $((whole - 20)) "$whole"
    assert_between "$(line_cost 'first descent' .inclusive)" "$whole" $((whole + 5))
    assert_equal "$(view top '.total as $total | all(.lines[]; .inclusive <= $total)' --by=line)" true
    assert_equal "$(line_cost 'inner work' '.speed_up * 1e6 | round' --within=shapes::Box::outer)" \
        "$(jq -n '1004 / (1004 - 280) * 1e6 | round')"
}

@test "a trace gives the same functions and lines after its binary is rebuilt or deleted" {
    build_here
    record -- ./program
    assert_inlined_frames
    local before
    before=$(folded && view top .lines --by=line)
    assert_equal "$(view annotate '[.instructions[].text] | unique' --by=instruction -f shapes::Box::inner)" '["nop"]'
    g++ -O0 -g -o program src/inlined.cpp
    assert_equal "$(folded && view top .lines --by=line)" "$before"
    run -0 "$VGT" annotate "$TRACE" --by=instruction -f shapes::Box::inner
    assert_contains "$output" "has been rebuilt"
    assert_lacks "$output" nop
    rm program
    assert_equal "$(folded && view top .lines --by=line)" "$before"
}

@test "lines are found beside a stripped program that changes its folder" {
    build_here
    objcopy --only-keep-debug program program.debug
    objcopy --strip-all --add-gnu-debuglink=program.debug program
    mkdir elsewhere
    record -- sh -c 'cd elsewhere && exec ../program'
    assert_inlined_frames
}

@test "a program without lines is said to have none, before any library's" {
    printf '%s\n' 'int main(void) { __asm__ volatile(".rept 999\nnop\n.endr"); }' >bare.c
    cc -s -o bare bare.c
    record -- ./bare
    assert_contains "$(view annotate '.findings[0]')" "bare has no source lines"
    assert_equal "$(view annotate '[.instructions[] | select(.text == "nop")] | length')" 999
    assert_contains "$(view top '.findings[0]' --by=line)" "bare has no source lines"
}

@test "a call names its callee, though binding it lazily costs more" {
    printf '#include <unistd.h>\nint main(void) { return getppid() < 0; }\n' >bind.c
    cc -Wl,-z,lazy -o bind bind.c
    record -- ./bind
    assert_equal "$(view annotate '[.instructions[].callee // empty]' --by=instruction -f main)" '["getppid"]'
}

@test "machine code that was not asked for by name is cut down to what is hot" {
    cat >loop.c <<'END'
int main(void) { __asm__ volatile(".rept 99\nnop\n.endr\nmov $99999, %%ecx\n1: dec %%ecx\njnz 1b" ::: "ecx"); }
END
    cc -s -o loop loop.c
    record -- ./loop
    # The two instructions before the loop are its context, and one of them is a nop.
    assert_equal "$("$VGT" annotate "$TRACE" | grep -c ' nop$')" 1
    assert_equal "$("$VGT" annotate "$TRACE" --rows=0 | grep -c ' nop$')" 99
}

@test "functions that the linker folded answer to each of their names" {
    need_programs ld.gold
    cat >twins.c <<'END'
#define TWIN(name) __attribute__((noipa)) void name(void) { __asm__ volatile(".rept 99\nnop\n.endr"); }
TWIN(castor)
TWIN(pollux)
int main(void) { castor(); pollux(); pollux(); }
END
    cc -O2 -g -ffunction-sections -fcf-protection=none -fuse-ld=gold -Wl,--icf=all -o twins twins.c
    record -- ./twins
    for name in castor pollux; do
        assert_equal "$(view top '[.calls, .self]' --function=$name)" "[3,300]"
        assert_equal "$(view tree .total --within=$name)" 300
    done
}

@test "a system library's lines are found by its build id" {
    local libc id address
    libc=$(cc -print-file-name=libc.so.6)
    id=$(readelf -n "$libc" | sed -n 's/.*Build ID: //p')
    [ -e "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ] || skip "libc has no debug file"
    record -- true
    address=$(view annotate '.instructions[0].address' --by=instruction --function=__libc_start_main)
    assert_equal "$(view annotate '.instructions[0].line' --by=instruction --function=__libc_start_main)" \
        "$(addr2line -e "$libc" "$address" | sed 's/.*:\([0-9]*\).*/\1/')"
}

@test "split DWARF is read, and a program without a build id is known again" {
    build_here -gsplit-dwarf -Wl,--build-id=none
    record -- ./program
    assert_inlined_frames
    assert_equal "$(view annotate '.instructions[0].text' --by=instruction -f bottom)" nop
    echo >>program
    assert_equal "$(view annotate '.instructions[0].text' --by=instruction -f bottom)" null
}

@test "a changed or moved source is detected, and can be mapped" {
    build_here
    record -- ./program
    local shown='[.files[0].state, (.lines[0].text // "" | contains("inner work"))]'
    local function=--function=shapes::Box::inner
    assert_equal "$(view annotate "$shown" "$function")" '["same",true]'
    mv src moved
    assert_equal "$(view annotate "$shown" "$function")" '["missing",false]'
    assert_equal "$(view annotate "$shown" "$function" --source-map=moved)" '["same",true]'
    sed -i 's/$/\r/' moved/inlined.cpp
    assert_equal "$(view annotate "$shown" "$function" --source-map="$(pwd -P)/src=moved")" '["same",true]'
    mv moved src
    sed -i '1i // one more line' src/inlined.cpp
    assert_equal "$(view annotate "$shown" "$function")" '["changed",false]'
    touch -d '+1 hour' src/inlined.cpp
    record -- ./program
    assert_equal "$(view annotate '.files[0].state' "$function")" newer
    run -2 "$VGT" annotate "$TRACE" --source-map=nowhere
}

@test "annotate shows the hottest lines or a file, and refuses what did not run" {
    probe source/gcc5
    run -0 "$VGT" annotate "$TRACE"
    assert_contains "$output" "SPIN(999);"
    assert_equal "$(view annotate '[.lines[] | select(.text | contains("whole chain")) | .inclusive >= 1004]' \
        --file=source/inlined.cpp)" '[true]'
    run -2 "$VGT" annotate "$TRACE" --file=lined.cpp
    assert_contains "$output" "some that do: inlined.cpp"
    run -2 "$VGT" annotate "$TRACE" --function=no_such_function
    run -2 "$VGT" annotate "$TRACE" --by=instruction --phase=main
}

@test "without DWARF, annotate falls back on machine code and says why" {
    g++ -O2 -o program "$INLINED"
    record -- ./program
    run -0 "$VGT" annotate "$TRACE" --function=bottom
    assert_contains "$output" "Build with -g"
    assert_equal "$(view annotate '[.instructions[].self] | add' --function=bottom)" 1000
    assert_equal "$(view top '.lines[] | select(.function == "bottom") | [.line, .self]' --by=line)" \
        "[null,1000]"

    # The C library's lines, if it has them, must not suggest that main be removed.
    run -0 "$VGT" annotate "$TRACE"
    assert_lacks "$output" __libc_start_main
    assert_lacks "$output" speed-up
}

@test "a crash is shown with its line" {
    probe_exiting 132 source/gcc5 crash
    assert_contains "$("$VGT" report "$TRACE")" "inlined.cpp:$(line_of crash)"
}
