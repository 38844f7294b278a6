# What stays real, what is pinned, and what the trace says about it.
load helpers
load repeat

# is_random COMMAND...: two recorded runs print different things.
is_random() {
    local first second
    first=$(output_of -- "$@") && second=$(output_of -- "$@") || return
    [[ -n $first && $first != "$second" ]] || fail "$* printed '$first' and '$second'"
}

@test "ssh-keygen makes a new key each time" {
    need_programs ssh-keygen
    trace_of -- ssh-keygen -q -t ed25519 -N '' -f key
    mv key.pub first.pub
    rm key
    trace_of -- ssh-keygen -q -t ed25519 -N '' -f key
    run -1 cmp first.pub key.pub
}

@test "openssl rand stays random" {
    need_programs openssl
    is_random openssl rand -hex 16
}

@test "systemd-id128 new stays random" {
    need_programs systemd-id128
    is_random systemd-id128 new
}

@test "mktemp -u stays random" {
    is_random mktemp -u
}

@test "Python's and Perl's secrets stay random, although their hash seeds do not" {
    need_programs /usr/bin/python3 perl
    is_random /usr/bin/python3 -Sc 'import os; print(os.urandom(24).hex())'
    is_random perl -e 'print rand'
}

is_real_entropy() {
    is_random "$REPEAT/inputs" "$1"
}

@test "the kernel's entropy stays real" {
    for_each is_real_entropy getrandom insecure urandom
}

@test "pids stay real" {
    "$VGT" record -q -- "$REPEAT/pids" >stdout 3>&-
    [ -e "vgtimeline.out.$(cat stdout)" ]
}

@test "under a seed pids are pinned, and still work with the kernel" {
    assert_equal "$(output_of --seed=1 -- "$REPEAT/pids")" 5000000
}

@test "AT_RANDOM, the stack and CPUID are pinned" {
    assert_equal "$(output_of -- "$REPEAT/inputs" auxv)" "$(output_of -- "$REPEAT/inputs" auxv)"
    assert_equal "$(EXTRA=$(seq 500) output_of -- "$REPEAT/inputs" stack)" \
        "$(output_of -- "$REPEAT/inputs" stack)"
    assert_equal "$(output_of -- "$REPEAT/inputs" rdrand_bit)" 0
}

# is_marked_and_pinned SOURCE:KIND
is_marked_and_pinned() {
    local taken='[.inputs[] | select(any(.stack[]; . == "take") and .option) | [.kind, .option]] | unique'
    trace_of -- "$REPEAT/inputs" "${1%:*}" &&
        assert_equal "$(report "$taken")" "[[\"${1#*:}\",\"--seed=N\"]]" "$1" &&
        trace_to 1 --seed=7 -- "$REPEAT/inputs" "${1%:*}" && mv stdout first &&
        trace_of --seed=7 -- "$REPEAT/inputs" "${1%:*}" &&
        cmp first stdout && cmp 1 "$TRACE" && assert_equal "$(report "$taken")" "[]" "$1 with a seed"
}

@test "each input is marked with its call path, and a seed pins it" {
    for_each is_marked_and_pinned getrandom:entropy insecure:entropy urandom:entropy date:date \
        pid:pid affinity:cpus sysconf:cpus usage:usage
}

@test "another seed gives other entropy, and any seed two CPUs" {
    [ "$(output_of --seed=1 -- "$REPEAT/inputs" getrandom)" != \
        "$(output_of --seed=2 -- "$REPEAT/inputs" getrandom)" ]
    assert_equal "$(output_of --seed=1 -- "$REPEAT/inputs" sysconf)" 2
    assert_equal "$(output_of --seed=1 -- taskset -c "$(first_cpu)" "$REPEAT/inputs" affinity)" 2
}

@test "the report gives the inputs and the set-up" {
    env -i A=1 BB=22 "$VGT" record -q -o "$TRACE" --seed=18446744073709551615 -- "$REPEAT/spin" 3>&-
    assert_equal "$(report '.setup | [.env, .variable_count, .wall_time]')" '["keep",2,false]'
    assert_equal "valgrind-$(report .setup.valgrind)" "$("$VALGRIND" --version)"
    assert_equal "$(report '.build_ids[] | select(.file | endswith("/spin")) | .build_id')" \
        "$(readelf -n "$REPEAT/spin" | sed -n 's/.*Build ID: //p')"
    assert_contains "$("$VGT" report "$TRACE")" "--seed=18446744073709551615"

    trace_of -- "$REPEAT/inputs" getrandom
    [[ $(COLUMNS=999 "$VGT" report "$TRACE") =~ Outside\ inputs:\ entropy.*,\ which\ --seed=N\ pins ]]
    assert_contains "$("$VGT" events "$TRACE" --kind=input)" "real entropy, in from_getrandom > "
}

@test "the help of --seed says that secrets are not secret" {
    assert_contains "$(COLUMNS=999 "$VGT" record --help)" "secrets made under it are not secret"
    assert_contains "$(valgrind_vgtimeline --help | xargs -d '\n' | tr -s ' ')" "not secret"
}
