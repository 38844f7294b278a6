# Completion for vgt in bash. It reads commands, options and their choices from `vgt --help`.
# shellcheck shell=bash

# _vgt_choices HELP OPTION: the words that an option's help lists, as in "a (the default), b or c".
_vgt_choices() {
    sed -n "s/^ .*$2=[A-Z]* *\(only \)\?//p" <<<"$1" |
        sed 's/ ([^)]*)//g; s/[;.:] .*//; s/,\? or /, /g; s/, /\n/g' | cut -d ' ' -f 1
}

_vgt() {
    local cur words cword help index candidates
    _init_completion -n = || return

    for ((index = 2; index < COMP_CWORD; index++)); do
        if [ "${COMP_WORDS[index]}" = -- ]; then
            _command_offset $((index + 1))
            return
        fi
    done

    if [ "$cword" = 1 ] || [ "${words[1]}" = help ]; then
        candidates=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    else
        help=$(COLUMNS=1000 "$1" "${words[1]}" --help 2>/dev/null)
        case $cur in
        --metric=* | --phase=* | --format=* | --by=* | --to=*)
            candidates=$(_vgt_choices "$help" "${cur%%=*}")
            cur=${cur#*=}
            ;;
        -*=* | [!-]* | '')
            [[ $cur != -* ]] || cur=${cur#*=}
            _filedir
            return
            ;;
        *) candidates=$(sed -n 's/^  \(-., \|    \)\(--[a-zA-Z0-9-]*=\?\).*/\2/p' <<<"$help") ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$cur")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -F _vgt vgt
