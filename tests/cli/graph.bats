#!/usr/bin/env bats
# vgt graph, as Graphviz reads it.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    for name in tangle tangle_changed; do
        cp "$PROBES/export/$name" program
        "$VGT" record -q -o $name.vgt -- ./program
    done
}

setup() {
    enter_test_folder
    need_programs dot
    TRACE=$BATS_FILE_TMPDIR/tangle.vgt
    CHANGED=$BATS_FILE_TMPDIR/tangle_changed.vgt
}

# draw ARGUMENT...: lists what dot draws in `drawn`, as "NAME | LINE | ..." for each box and as
# "FROM -> TO STYLE | LINE | ..." for each arrow, and the heading in `heading`.
draw() {
    "$VGT" graph "$@" >graph.dot && dot -Tjson graph.dot >graph.json || return
    jq -r 'def lines: [._ldraw_[]? | .text // empty | ltrimstr("  ")];
        .objects as $boxes | (.objects[] | lines | join(" | ")),
        (.edges[]? | ["\($boxes[.tail] | lines[0]) -> \($boxes[.head] | lines[0]) \(.style // "solid")"]
            + lines | join(" | "))' graph.json >drawn
    jq -r '._ldraw_[] | .text // empty' graph.json >heading
}

# assert_drawn REGEX
assert_drawn() {
    grep -qE -- "$1" drawn || fail "nothing matches $1 in" "$(cat drawn)"
}

fill_of() {
    jq -r --arg name "$1" '.objects[] | select(any(._ldraw_[]; .text == $name)) | .fillcolor' graph.json
}

@test "boxes and arrows have exact costs, which recursion does not inflate" {
    draw "$TRACE"
    assert_drawn '^bottom \| program \| .*all self \| 100,000$'
    assert_drawn '^shared \| .* 60,000$'
    assert_drawn '^fib -> fib solid \| 21,890 calls$'
    assert_drawn '^ping -> pong solid \| .* 50 calls$'
    assert_drawn '^\[entry\] -> main dashed'
    assert_equal "$(sed -n 's/^ping | .* //p' drawn | tr -d ,)" "$(view top .inclusive --function=ping)"
    assert_equal "$(grep -oE '[0-9.]+%' drawn | sort -rn | head -n 1)" 100%
}

@test "pruning keeps to the limit, says what it left out, and leaves no box unreached" {
    draw "$TRACE" --nodes=3
    assert_equal "$(jq '.objects | length' graph.json)" 4
    assert_drawn '^main -> bottom dashed'
    assert_contains "$(cat heading)" "Left out: "

    draw "$TRACE" --phase=loader
    assert_equal "$(jq '[.edges[].head] | unique | length' graph.json)" \
        "$(jq '.objects | length - 1' graph.json)"

    draw "$TRACE" --nodes=0 --within=main
    assert_lacks "$(cat heading)" "Left out"
    assert_lacks "$(cat drawn)" dashed
}

@test "a focus counts only the paths through it, in any metric" {
    draw "$TRACE" --function=shared
    assert_drawn '^main \| .* 60,000$'
    assert_drawn '^wrapper \| .* 30,000$'
    assert_lacks "$(cat drawn)" fib
    draw "$TRACE" --function=shared --metric=reads
    assert_drawn '^shared \| .* \| 2$'
    run -2 "$VGT" graph "$TRACE" --function=shard
    assert_contains "$output" shared
}

@test "two traces are coloured by their change" {
    draw "$TRACE" "$CHANGED"
    assert_drawn '^added \| .*\+50,000 \(new\)'
    assert_drawn '^shared \| .*-30,000 \(-50'
    assert_drawn '^wrapper -> shared solid \| -30,000 \| calls 1 → 0'
    assert_drawn '^main \| .*\+20,000'
    assert_lacks "$(cat drawn)" fib
    [[ $(fill_of added) == '#ff'* && $(fill_of shared) != '#ff'* ]]
    draw "$TRACE" "$TRACE"
    assert_contains "$(cat heading)" "No function's cost changed"
}

@test "boxes can be coloured by object and by signature" {
    draw "$TRACE" --color=object
    assert_equal "$(fill_of fib)" "$(fill_of bottom)"
    [ "$(fill_of fib)" != "$(fill_of _dl_relocate_object)" ]

    TRACE=trace.vgt
    "$VGT" record -q -o $TRACE -- "$PROBES/heap_peak"
    draw $TRACE --color=signature --within=main --nodes=0
    class=$(view signatures '.functions[] | select(.function == "main") | .class')
    assert_drawn "^main \| .*$class"
}

@test "the libraries' graph shows who needs which, and adds up to the cost before main" {
    TRACE=trace.vgt
    probe lifecycle
    draw $TRACE --libraries
    assert_drawn '^lifecycle -> libc.so.6 solid'
    assert_drawn '^lifecycle -> .* dashed \| dlopen'
    before_main=$(($(phase_total loader) + $(phase_total constructors)))
    assert_contains "$(tr -d , <heading)" "$before_main instructions before main"
    assert_equal "$(cat drawn heading | grep -oE '(%,|of which) [0-9,]+' | tr -d , |
        awk '{ sum += $NF } END { print sum }')" $before_main
}

@test "odd names stay text in boxes, tooltips and the title" {
    cp "$PROBES/odd_names" './<b>&amp;\N"'
    "$VGT" graph -o out.svg --within=main -- './<b>&amp;\N"' 2>warnings
    assert_equal "$(cat warnings)" ""
    for name in 'q"uo'\''te\\back' 'two\x0alines;a b' 'bad\xff\xfeutf8' '<b>&amp;\\N"'; do
        NAME=$name python3 -c '
import os, sys, xml.etree.ElementTree as tree
elements = list(tree.parse("out.svg").iter())
tooltips = [value for element in elements for value in element.attrib.values()]
name = os.environ["NAME"]
assert any(element.text == name for element in elements), name
assert "<b>" in name or any(tip.startswith(name + ":") for tip in tooltips), name
assert any(tip.startswith("</script><script>alert(1)</script>:") for tip in tooltips)
assert not any(element.tag.endswith("script") for element in elements)'
    done
}

@test "the format follows the name, or --to" {
    "$VGT" graph "$TRACE" -o 'a b; $(c).PNG'
    assert_contains "$(head -c 4 'a b; $(c).PNG')" PNG
    "$VGT" graph "$TRACE" -o out.pdf
    assert_equal "$(head -c 4 out.pdf)" %PDF
    "$VGT" graph "$TRACE" --to=svg | xmllint --noout -
    run -2 "$VGT" graph "$TRACE" -o out.jpeg
    assert_contains "$output" "must end in .svg"
    run -2 "$VGT" graph "$TRACE" --to=svg -o /dev/full
    assert_contains "$output" "No space left"
}

@test "without dot it says what to install, and still writes DOT" {
    run -2 env PATH=/nonexistent "$VGT" graph "$TRACE" -o out.svg
    assert_contains "$output" "install Graphviz"
    [ ! -e out.svg ]
    env PATH=/nonexistent "$VGT" graph "$TRACE" -o out.dot
    cmp out.dot out.svg.dot
    dot -Tsvg out.dot >/dev/null
}

@test "a dot that fails leaves the old picture alone" {
    printf '#!/bin/sh\nexit 1\n' >./dot
    chmod +x dot
    echo old >out.svg
    run -2 env PATH="$PWD" "$VGT" graph "$TRACE" -o out.svg
    assert_contains "$output" "could not draw"
    assert_equal "$(cat out.svg)" old
}
