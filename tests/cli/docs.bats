#!/usr/bin/env bats
# The commands that the manual and --help show work, and the manual's links lead somewhere.
# shellcheck disable=SC2016 # backquotes are Markdown's
load helpers

setup() {
    enter_test_folder
    need_programs python3
    mapfile -t PAGES < <(find "$SOURCE/README.md" "$SOURCE/docs" -name '*.md' | sort)
}

check_commands() {
    PATH=${VGT%/*}:${VALGRIND%/*}:$PATH VALGRIND_LIB=$BUILD/vg-timeline \
        python3 -B "$SOURCE/tests/docs/commands.py" "$PROBES/docs/sample" "$@" 3>&-
}

check_links() {
    python3 -B "$SOURCE/tests/docs/links.py" "$@"
}

# assert_count_from LINES: the checker found at least as many things as a plain search did.
assert_count_from() {
    local least
    least=$(wc -l <<<"$1")
    assert_between "${lines[-1]%% *}" "$least" $((least * 3)) "things checked"
}

@test "the commands in the manual run" {
    run -0 check_commands "${PAGES[@]}"
    assert_count_from "$(grep -E '(^|^\$ |`)vgt [a-z]' "${PAGES[@]}")"
}

@test "every command has examples in its help, and they run" {
    local command
    for command in '' $("$VGT" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        "$VGT" ${command:+"$command"} --help | sed -n '/^Examples:/,/^$/p' >"vgt-$command.txt"
        assert_contains "$(cat "vgt-$command.txt")" "vgt $command"
    done
    run -0 check_commands vgt-*.txt
    assert_count_from "$(grep 'vgt ' vgt-*.txt)"
}

@test "an unknown command, option or value is caught, wherever a page shows it" {
    printf '%s\n' 'Try `vgt wrong1`, `vgt top --wrong2=NAME` or `vgt heap' '--show=wrong3`.' \
        '```sh' 'vgt top run.vgt && vgt tree run.vgt --metric=wrong4 | head' \
        'vgt record -o run.vgt '\\ '    --wrong5 -- ./program' \
        'valgrind --tool=vgtimeline --env=wrong6 ./program' \
        '$ vgt diff old.vgt new.vgt --limit=wrong7=1%  # vgt.' '```' >page.md
    run -1 check_commands page.md
    assert_equal "$(grep '^page.md: ' <<<"$output" | grep -o 'wrong.' | xargs)" \
        "wrong4 wrong5 wrong6 wrong7 wrong1 wrong2 wrong3"
    assert_equal "$(grep -c '^page.md: ' <<<"$output") of ${lines[-1]}" "7 of 8 commands"
}

@test "the links between pages resolve" {
    run -0 check_links "${PAGES[@]}"
    assert_count_from "$(grep -E '\]\([a-z./-]*(\.md|#)' "${PAGES[@]}")"
}

@test "a link to a missing page or heading is caught" {
    printf '%s\n' '# A `real` heading?' '[a](#a-real-heading) [b](gone.md) [c](page.md#gone)' >page.md
    run -1 check_links page.md
    assert_equal "$output" "page.md: gone.md leads nowhere
page.md: page.md#gone leads nowhere
3 links"
}
