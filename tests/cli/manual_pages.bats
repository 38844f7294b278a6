#!/usr/bin/env bats
# Manual pages and shell completion.
load helpers

commands() {
    "$VGT" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# assert_documented PAGE HELP: the page is valid, and names every option in the help.
assert_documented() {
    local text option
    text=$(MANWIDTH=1000 man --warnings --local-file "$1" 2>warnings)
    assert_equal "$(cat warnings)" "" "warnings for $1"
    while read -r option; do
        assert_contains "$text" "$option"
    done < <(grep -oE '^ +(-., )?--[a-zA-Z0-9-]+' <<<"$2" | sed 's/^ *//')
}

# complete_in_bash WORD...: prints what completes the last word. Bash splits words at `=`.
complete_in_bash() {
    # shellcheck disable=SC2016 # for the inner shell
    bash -c '. /usr/share/bash-completion/bash_completion; . "$0"
        COMP_LINE=$* COMP_POINT=${#COMP_LINE}
        read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _vgt "$1"; echo "${COMPREPLY[*]}"' "$SOURCE/viewer-cli/completion/vgt.bash" "$VGT" "$@"
}

# complete_in_zsh TEXT: types the text and a tab into a real zsh, and prints the line that results.
complete_in_zsh() {
    # shellcheck disable=SC2016 # for the inner shell
    PATH=${VGT%/*}:$PATH timeout "$PATIENCE" zsh -fc 'zmodload zsh/zpty; zpty shell zsh -f
        zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD"
        zpty -w shell "save() { print -r -- \$BUFFER >line; exit }; zle -N save; bindkey ^T save"
        zpty -w shell "echo set\${:-}up"; zpty -r shell seen "*setup*"
        zpty -wn shell "$2"$'"'\t\x14'"'; zpty -r shell >/dev/null; cat line' \
        zsh "$SOURCE/viewer-cli/completion" "$1" 3>&-
}

@test "every command has a manual page with all of its options" {
    need_programs man
    local command
    for command in $(commands); do
        assert_documented "$BUILD/man/vgt-$command.1" "$("$VGT" "$command" --help)"
        grep -q "vgt\\\\-$command " "$BUILD/man/vgt.1"
    done
}

@test "an option takes one kind of value in all commands, and a letter stands for one option" {
    local command
    for command in $(commands); do
        "$VGT" "$command" --help
    done | grep -oE '^ {2,6}(-., )?--[^ ]+' >options
    grep -oE -- '--.*' options | sed 's/,\.\.\.$//' | sort -u >forms
    assert_equal "$(cut -d = -f 1 forms | uniq -d)" ""
    # -n always says how many: rows, runs, pauses or nodes.
    grep -oE -- '-[^n], --[^=]+' options | sort -u >letters
    assert_contains "$(cat letters)" "-m, --metric"
    assert_equal "$(cut -d , -f 1 letters | uniq -d)" ""
}

@test "the recorder's manual page has all of its options" {
    need_programs man
    local help
    help=$(valgrind_vgtimeline --help | sed -n '/user options for vgtimeline/,$p')
    assert_contains "$help" --seed
    assert_documented "$SOURCE/docs/man/vgtimeline.1" "$help"
}

@test "bash completes commands, options, their choices and files" {
    [ -e /usr/share/bash-completion/bash_completion ] || skip "bash-completion is not installed"
    touch run.vgt
    assert_equal "$(complete_in_bash repo)" report
    assert_equal "$(complete_in_bash top --incl)" --inclusive
    assert_equal "$(complete_in_bash top --metric=alloc)" "allocs alloc_bytes"
    assert_equal "$(complete_in_bash top --metric=wall)" wall_nanoseconds
    assert_equal "$(complete_in_bash tree --phase=lo)" loader
    assert_equal "$(complete_in_bash report --format=x)" xml
    assert_contains "$(complete_in_bash top ru)" run.vgt
}

@test "zsh completes commands, options and files" {
    need_programs zsh
    touch run.vgt
    assert_contains "$(complete_in_zsh 'vgt repo')" "vgt report"
    assert_contains "$(complete_in_zsh 'vgt top --incl')" "vgt top --inclusive"
    assert_contains "$(complete_in_zsh 'vgt top --metric=reads ru')" "reads run.vgt"
}
