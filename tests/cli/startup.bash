# Shared by the tests of `vgt startup`.
# shellcheck shell=bash

# startup JQ_FILTER [OPTION...]
startup() {
    view startup "$@"
}

# steps JQ_CONDITION JQ_VALUE [OPTION...]: the values of the steps that match, on one line.
steps() {
    startup "[.steps[] | select($1) | $2 | tostring] | join(\" \")" "${@:3}"
}

# assert_startup_adds_up [OPTION...]: against the report, which does not read the steps.
assert_startup_adds_up() {
    local totals
    totals=$(report .totals) || return
    assert_equal "$(startup '. as $view | '"$totals"' | to_entries
        | map(select(.key | IN($view.stages[0] | keys[])) | .key as $metric | .value as $total
            | def sum(rows): [rows | .[$metric]] | add // 0;
              def is_rest: .kind | startswith("rest_of");
              {$metric, $total, sums: [
                  sum($view.stages[]), sum($view.phases[]), sum($view.parts[]),
                  sum($view.steps[], ($view.parts[] | select(is_rest))),
                  sum($view.stages[1:][], ($view.parts[] | select(.stage == "startup")))]})
        | if length < 10 then . else map(select(.sums != [.total | ., ., ., ., .])) end' "$@")" \
        "[]" "breakdowns that do not add up"
}
