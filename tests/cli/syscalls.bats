#!/usr/bin/env bats
# Syscalls and threads on the timeline. strace is the independent witness.
load helpers

# Leaves strace's lines in the file `strace.out`.
run_strace() {
    need_programs strace
    strace -o strace.out true || skip "strace cannot trace here"
    strace -qq -a 0 -s 256 -o strace.out "$@" >/dev/null 3>&-
}

@test "flags, commands and paths read as strace prints them" {
    between_markers() {
        sed -n '/^getppid/,/^getppid/s/) = .*/)/p'
    }
    run_strace "$PROBES/syscall_flags"
    probe syscall_flags
    between_markers <strace.out >expected
    assert_between "$(wc -l <expected)" 70 100
    events '.[].text' --kind=syscall | between_markers | diff expected -
}

@test "errors read as strace prints them" {
    run_strace "$PROBES/syscall_flags"
    probe syscall_flags
    grep /nonexistent strace.out >expected
    assert_between "$(wc -l <expected)" 15 30
    events '.[].text' --kind=syscall | grep /nonexistent | diff expected -
}

@test "a static program makes the syscalls that it makes natively, in order" {
    run_strace "$PROBES/lifecycle_static"
    probe lifecycle_static
    events '.[].name' --kind=syscall | diff <(sed '1d; s/(.*//' strace.out) -
    assert_equal "$(total syscalls)" $(($(wc -l <strace.out) - 1))
}

@test "a dynamic program opens the files that it opens natively, and no preload" {
    opened() {
        sed -n 's/^openat([^"]*\("[^"]*"\).*) = [0-9]*$/\1/p'
    }
    run_strace "$PROBES/plt_lazy"
    probe plt_lazy
    assert_contains "$(opened <strace.out)" libplugin_a.so
    events '.[].text' --name=openat | opened | diff <(opened <strace.out) -
}

@test "every syscall in the kernel's headers is in the table, under its number" {
    gcc -E -dM -include asm/unistd_64.h - </dev/null |
        sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$/\2 \1/p' | sort >known
    sed -n 's/^ *\[\([0-9]*\)\] = {"\([a-z0-9_]*\)".*/\1 \2/p' \
        "$SOURCE/vg-timeline/format/syscalls.c" | sort >listed
    assert_between "$(wc -l <known)" 300 1000
    assert_equal "$(comm -23 known listed)" ""
}

@test "a syscall has its call path" {
    probe lifecycle
    assert_equal "$(events '.[-1].stack[-1]' --name=write --phase=constructors --stacks)" \
        Static::Static
    assert_equal "$(events '.[0].stack[-1]' --name=write --phase=main --stacks)" main
}

assert_vdso_calls() {
    probe "$1"
    assert_equal "$(inclusive_cost through_vdso syscalls)" 0
    assert_equal "$(inclusive_cost 'main;raw' syscalls)" 10
    assert_equal "$(inclusive_cost cpu_clock syscalls)" 10
    assert_equal "$(events 'map(select(.vdso) | .name) | group_by(.) | map([.[0], length])' \
        --phase=main)" '[["clock_gettime",10],["gettimeofday",10],["time",10]]'
    assert_equal "$(events 'map(select(.kind == "syscall" and (.vdso | not))) | length')" \
        "$(total syscalls)"
}

@test "calls that natively use the vDSO are marked and not counted" {
    assert_vdso_calls vdso_calls
}

@test "calls that natively use the vDSO, in a static program" {
    assert_vdso_calls vdso_calls_static
}

@test "threads start, take turns and end on the timeline, and leave no syscall open" {
    probe sharing
    events . >events.json
    count() {
        jq "map(select($1)) | length" events.json
    }
    assert_equal "$(count '.kind == "thread_start" and .thread == 1')" 2
    assert_equal "$(count '.kind == "thread_end" and .thread > 1')" 2
    assert_between "$(count '.kind == "thread_switch"')" 2000 100000
    assert_equal "$(count '.outcome == "unfinished"')" 0
    # Between two switches, every event is the running thread's.
    assert_equal "$(jq 'reduce .[] as $event ({running: 1, strays: 0};
        if $event.kind == "thread_switch" then .running = $event.thread
        elif $event.thread != .running then .strays += 1 else . end) | .strays' events.json)" 0
}

@test "a thread that is blocked when another calls exit leaves no syscall open" {
    EXIT_FROM=thread probe_exiting 5 phases
    assert_equal "$(events 'map(select(.outcome == "unfinished"))')" '[]'
    assert_equal "$(events '.[-1] | [.kind, .thread, .instructions]')" \
        "[\"exit\",2,$(total instructions)]"
    assert_contains "$(report '.processes[0].stack | join(";")')" 'worker;exit_if_asked;exit'
}
