# The programs whose traces must repeat byte for byte. repeat.bats runs each a few times, and
# tests/slow/repeat_matrix many times. Needs $SOURCE, $PROBES and $VGT.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the lists are for those files

THREAD_CASES=(prodcons spin sigspin pipes waits itimer outside blocking openmp)
CLOCK_CASES=(clocks:work clocks:signals clocks:expirations)
EDGE_CASES=(edges:{select,abort,segv,exec,leader,pi,robust,sigsuspend,sigsuspend-blocked})
TOOL_CASES=(dicts.py threads.py hashes.pl hashmap sort xz)
SEEDED_CASES=(shuffle.py node edges:fork edges:pshared children)

# The system's, because one on PATH may be a wrapper that starts other processes.
PYTHON=/usr/bin/python3

# choose_case NAME: sets $case_words to the arguments of `vgt record`, and $case_status. Makes the
# case's input in the current folder. Fails if its program is not installed.
choose_case() {
    local scripts=$SOURCE/tests/probes/repeat options=() program

    case $1 in
    *.py) program=("$PYTHON" "$scripts/$1") ;;
    *.pl) program=(perl "$scripts/$1") ;;
    node) program=(node "$scripts/random.cjs") ;;
    children) program=(sh -c '/bin/true; /bin/echo one; /bin/sleep 0.01; /bin/ls /usr; exit 0') ;;
    sort) program=(sort --parallel=2 numbers) ;;
    xz) program=(xz -T2 -0 --block-size=256KiB --stdout numbers) ;;
    *:*) program=("$PROBES/repeat/${1%:*}" "${1#*:}") ;;
    *) program=("$PROBES/repeat/$1") ;;
    esac
    case $1 in
    edges:abort) case_status=134 ;;
    edges:segv) case_status=139 ;;
    *) case_status=0 ;;
    esac
    # sort starts a second thread from 131,072 lines.
    [ -e numbers ] || seq 140000 >numbers
    [[ " ${SEEDED_CASES[*]} " != *" $1 "* ]] || options=(--seed=1)
    case_words=("${options[@]}" -- "${program[@]}")
    command -v "${program[0]}" >/dev/null
}

# A line that comes before the program asks for it in one run, and after in the next.
write_late() {
    sleep "$(($1 % 2)).0$(($1 % 7))"
    echo line
}

# The last process of a run seals its trace, and may outlive `vgt record`.
await_seal() {
    local tries
    for ((tries = 0; tries < 6000; tries++)); do
        [ "$(head -c 16 "$1" | tail -c 4)" != seal ] || return 0
        sleep 0.05
    done
    return 1
}

# record_case NAME RUN TRACE [WRAPPER...]: records the chosen case, with its output in TRACE.out.
record_case() {
    local status=0 recorder=(timeout -s KILL 300 "${@:4}" "$VGT" record -q -o "$3" "${case_words[@]}")

    {
        if [ "$1" = outside ]; then
            write_late "$2" | "${recorder[@]}" || status=$?
        else
            "${recorder[@]}" </dev/null || status=$?
        fi
    } >"$3.out" 2>"$3.err" 3>&-
    if [ "$status" != "$case_status" ] || ! await_seal "$3"; then
        echo "$1: run $2 ended with status $status, or left its trace unsealed" >&2
        cat "$3.err" >&2
        return 1
    fi
}

# same_trace TRACE TRACE: says where they part, if they do.
same_trace() {
    cmp "$1" "$2" >&2 || { "$VGT" repeat "$1" "$2" >&2 && false; }
}
