#!/usr/bin/env bats
# vgt startup: constructors and exit handlers, on probes whose steps are known.
load helpers
load startup

# For each name that the lifecycle probe prints: the name, and the innermost step that ran then.
printed_steps() {
    paste -d ' ' stdout <(startup '.steps as $steps | '"$(events 'map(.instructions)' --name=write)"'[] as $time
        | [$steps[] | select(.start <= $time and $time <= .end and .kind != "symbol_lookup")] | last
        | if . then "\(.kind)/\(.stage)" else "none" end') | paste -sd ' '
}

# each KIND/STAGE NAME...
each() {
    local name
    for name in "${@:2}"; do
        echo "$name $1"
    done
}

# lifecycle_steps [LIBRARY]: what printed_steps should give; the argument is for dynamic builds.
lifecycle_steps() {
    {
        each ifunc/startup ifunc_resolver
        each constructor/startup preinit ${1:+lib_ctor} ctor_101 ctor_200 ctor_plain static_ctor
        each none main
        each constructor/main ${1:+plugin_ctor}
        each exit_handler/exit tls_dtor on_exit_handler atexit_handler static_dtor
        each destructor/exit dtor_plain dtor_101 ${1:+lib_dtor plugin_dtor}
    } | paste -sd ' '
}

# assert_lifecycle PROBE COUNT [LIBRARY]: each printed name has a step of its own, which holds its
# 1,000 instructions of work.
assert_lifecycle() {
    local ending

    for ending in return:0 exit:3; do
        probe_exiting "${ending#*:}" "$1" "${ending%:*}"
        assert_equal "$(printed_steps)" "$(lifecycle_steps "${3:-}")" "$1 $ending"
        assert_equal "$(startup '[.steps[] | select(.function and .kind != "lazy_bind"
            and .syscalls == 1 and .instructions >= 1000 and .instructions < 1200)] | length')" "$2"
        assert_startup_adds_up
    done
}

@test "every step of lifecycle, in order: dynamic" {
    assert_lifecycle lifecycle 16 library
    assert_equal "$(steps '.library == "lifecycle" and .list and .instructions >= 1000' \
        '"\(.list)\(.position // ""):\(.name | sub("_sub_I.*"; ""))"')" \
        "preinit_array0:preinit init_array0:ctor_101 init_array1:ctor_200 init_array3:ctor_plain \
init_array4:_GLOBAL_ thread_local:PerThread::~PerThread on_exit:on_exit_handler \
atexit:atexit_handler atexit:Static::~Static fini_array2:dtor_plain fini_array0:dtor_101"
}

@test "every step of lifecycle, in order: stripped" {
    assert_lifecycle lifecycle_stripped 16 library
    assert_equal "$(steps '.name == "lifecycle_stripped init_array[1]"' .offset)" \
        "$((16#$(nm "$PROBES/lifecycle" | awk '$3 == "ctor_200" { print $1 }')))"
    # The program's own atexit is an unnamed stub, which is not where a handler was registered.
    assert_equal "$(steps '.library == "lifecycle_stripped" and .origin' .origin | cut -d ' ' -f 2,3)" \
        "$(nm "$PROBES/lifecycle" | awk '$3 == "main" { print $3, $3 }')"
}

@test "every step of lifecycle, in order: static" {
    assert_lifecycle lifecycle_static 12
    assert_equal "$(startup .notices)" "[]"
}

@test "every step of lifecycle, in order: static and stripped" {
    assert_lifecycle lifecycle_static_stripped 12
    assert_contains "$(startup .notices)" "does not show where exit handlers were registered"
}

@test "no exit steps after _exit or abort" {
    for ending in _exit:4 abort:134; do
        probe_exiting "${ending#*:}" lifecycle "${ending%:*}"
        assert_equal "$(startup .exit_handlers)" "[]"
        assert_contains "$(startup .notices)" "No exit handlers ran"
        assert_startup_adds_up
    done
}

# line_of TEXT FILE
line_of() {
    grep -n -F "$1" "$SOURCE/tests/probes/$2" | cut -d : -f 1
}

@test "a constructor has its line and callees, and a handler where it was registered" {
    probe lifecycle
    assert_equal "$(startup '.constructors[] | select(.name == "ctor_200")
        | [(.file | sub(".*/"; "")), .line, .calls]')" \
        "[\"lifecycle.cpp\",$(line_of 'void ctor_200' lifecycle.cpp),[\"work\"]]"
    assert_equal "$(startup '.constructors[] | select(.name | startswith("_GLOBAL__sub_I")) | .calls[0]')" \
        Static::Static
    assert_equal "$(steps '.name == "atexit_handler"' '"\(.origin) \(.origin_line)"')" \
        "main $(line_of 'atexit(atexit_handler)' lifecycle.cpp)"
    assert_equal "$(startup '[.constructors[].name] | index("plugin_ctor")')" null
    assert_equal "$(startup '.later_constructors[0].name')" plugin_ctor
}

@test "the costliest constructor comes first, in this view and in the report" {
    probe phases
    run -0 env COLUMNS=80 "$VGT" startup "$TRACE"
    assert_contains "$(head -n 4 <<<"$output" | paste -sd ' ')" "The costliest is constructor in phases, at 10,00"
    assert_equal "$(awk 'length > 80' <<<"$output")" ""
    assert_contains "$(report .findings)" "The costliest is constructor in phases"
    assert_contains "$(report .next)" "vgt startup"
}

@test "a constructor that calls exit ends there" {
    EXIT_FROM=constructor probe_exiting 5 phases
    assert_between "$(steps '.name == "constructor"' .inclusive)" 10000000 10010000
    assert_equal "$(steps '.name == "exit_work"' '"\(.depth) \(.instructions)"')" "0 40000000"
    assert_contains "$(startup .notices)" "never reached main"
    assert_startup_adds_up
}

@test "musl: constructors and exit handlers in every build" {
    for build in musl musl_stripped musl_static musl_static_stripped; do
        need_probe "phases_$build"
        probe "phases_$build"
        assert_between "$(startup '.constructors[0].instructions')" 10000000 10010000 "$build"
        assert_between "$(startup '.exit_handlers[0].instructions')" 40000000 40000010 "$build"
        assert_startup_adds_up
    done
}

@test "musl: a dlopen with its constructors" {
    need_probe startup/plugins_musl
    probe startup/plugins_musl "$PROBES/startup/libinner_musl.so"
    assert_equal "$(steps '.name | startswith("inner_")' '"\(.name):\(.depth):\(.instructions)"')" \
        "inner_start:1:2000 inner_handler:0:3000 inner_stop:0:4000"
    assert_equal "$(startup '.dlopens | map([.library, .origin])')" '[["libinner_musl.so","main"]]'
    assert_equal "$(startup .loader_steps_seen)" false
}

@test "steps inside steps, threads, forks and dlclose" {
    probe startup/nesting
    assert_startup_adds_up
    assert_equal "$(steps '.process == 1 and (.name | startswith("inner_"))' \
        '"\(.name):\(.stage):\(.depth):\(.instructions)"')" \
        "inner_start:startup:2:2000 inner_stop:main:1:4000 inner_handler:main:2:3000"
    assert_between "$(steps '.name == "waits"' .inclusive)" 1000 50000
    assert_between "$(steps '.name == "waits"' '.end - .start')" 1000000 1050000
    assert_equal "$(steps '.name == "reused"' .instructions)" 10000
    assert_equal "$(steps '.name == "handler"' '"\(.instructions):\(.origin_line)"')" \
        "7000:$(line_of '* second *' startup/nesting.c) 7000:$(line_of '* first *' startup/nesting.c)"
    assert_equal "$(steps '.name == "common_start"' .library)" "libhelper.so libidle.so"
    assert_equal "$(steps '.name == "helper_init"' '"\(.list) \(.instructions)"')" "init 500"
    # A constructor's row has the dlopen that it made, but not the constructors which that ran.
    assert_equal "$(startup '.constructors[] | select(.name == "opens") | .instructions')" \
        "$(startup '[.steps[] | select(.name == "opens") | .inclusive]
            + [.steps[] | select(.kind == "constructor" and .depth > 0) | -.inclusive] | add')"

    assert_equal "$(steps '.name == "inner_handler"' '"\(.origin) \(.instructions)"' --process=2)" \
        "register_handler 3000"
    assert_equal "$(startup '.programs | map(.process)')" "[1,2]"
    assert_equal "$(report '.threads | length')" 3
}

@test "objects that share a destructor each have their own line" {
    local lines
    lines=$(for name in local third second first; do line_of "Costly $name" startup/objects.cpp; done)

    for build in objects objects_fixed; do
        probe "startup/$build"
        assert_equal "$(steps '.name == "Costly::~Costly"' .origin_line)" "${lines//$'\n'/ }"
        assert_equal "$(steps '.name == "Costly::~Costly"' \
            '"\(.stage):\(.thread):\(.instructions / 1000 | floor)"')" "main:2:4 exit:1:3 exit:1:2 exit:1:1"
        assert_equal "$(steps '.kind == "exit_handler" and (.name | contains("runtime_error"))' .origin_line)" \
            "$(line_of 'runtime_error error' startup/objects.cpp)"
    done
    probe startup/objects_static_stripped
    assert_equal "$(steps '.kind == "exit_handler" and .instructions >= 1000 and .instructions < 3100' \
        '.instructions / 1000 | floor' | cut -d ' ' -f 1-3)" "3 2 1"
}

@test "--until a mark or a function" {
    local before_main before_mark
    probe startup/nesting
    before_main=$(startup '.stages[0].instructions' --process=1)
    before_mark=$(startup '.stages[0].instructions' --process=1 --until=ready)
    assert_equal "$before_mark" "$(events '.[0].instructions' --kind=mark)"
    assert_between $((before_mark - before_main)) 117000 200000
    assert_between "$(startup '.stages[1].instructions' --until=serve)" 200000 200020
    assert_equal "$(startup '.stages' --until=main)" "$(startup .stages)"
    assert_equal "$(startup '.dlopens | map(.stage)' --until=ready)" '["startup","startup"]'
    assert_contains "$(startup .notices --until=ready)" "1 of the 2"
    for name in ready serve inner_start _dl_lookup_symbol_x handler; do
        assert_startup_adds_up --until="$name"
    done

    run -2 "$VGT" startup "$TRACE" --until=serv
    assert_contains "$output" "no such mark"
    assert_contains "$output" "serve"
    run -2 "$VGT" startup "$TRACE" --until=opens --process=2
    assert_contains "$output" "no first call"
}

@test "--until an inlined function ends start-up at its first call or syscall" {
    cat >inlined.c <<'END'
#include <unistd.h>
#define INLINED static inline __attribute__((always_inline)) void
#define SPEND(n) __asm__ volatile(".rept " #n "\nnop\n.endr")
__attribute__((noinline)) void greet(void) { SPEND(1); }
INLINED calls(void) { greet(); }
INLINED asks(void) { getppid(); }
INLINED silent(void) { SPEND(1); }
int main(void) { getppid(); SPEND(1000); calls(); SPEND(1000); asks(); silent(); }
END
    cc -O2 -g -Wl,-z,now -o inlined inlined.c
    record -- ./inlined
    local start
    start=$(startup '.stages[0].instructions')
    assert_between $(($(startup '.stages[0].instructions' --until=calls) - start)) 1000 1020
    assert_between $(($(startup '.stages[0].instructions' --until=asks) - start)) 2000 2020
    assert_contains "$(startup .notices --until=asks)" "is inlined"
    assert_startup_adds_up --until=asks
    run -2 "$VGT" startup "$TRACE" --until=silent
}

@test "anonymous first touches are the native minor faults" {
    local faults
    faults=$("$PROBES/startup/fill")
    probe startup/fill
    assert_between "$(startup '[.stages[].anonymous_pages] | add')" $((faults * 9 / 10)) $((faults * 11 / 10))
    assert_between "$(startup '.constructors[0].anonymous_pages' --metric=pages)" 16384 16386
}

@test "a run that is cut short, and one without a C library" {
    probe count_exact
    assert_equal "$(startup '.stages | map(.instructions)')" "[0,25265,0]"
    probe_exiting 137 killed self
    assert_startup_adds_up

    # The pipe waits for the child too, which is still writing when the parent has gone.
    valgrind_vgtimeline -q --vgtimeline-out-file="$TRACE" "$PROBES/killed" outside | cat
    assert_equal "$(startup .complete)" false
    assert_startup_adds_up
}

@test "bad options are refused" {
    probe plt_lazy
    for option in --kind=ctor --kind= --library=libnothing --process=2 --metric=wall_nanoseconds; do
        run -2 "$VGT" startup "$TRACE" "$option"
    done
}
