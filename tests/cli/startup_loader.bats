#!/usr/bin/env bats
# vgt startup: the loader's steps, against its own debug output and against the call paths.
load helpers
load startup

need_loader_symbols() {
    [ "$(startup .loader_steps_seen)" = true ] || skip "the loader has no debug symbols"
}

# loader_says CATEGORY PROGRAM...: the lines of LD_DEBUG, without their process ids.
loader_says() {
    LD_DEBUG=$1 "${@:2}" 2>&1 >/dev/null | sed -n 's/^ *[0-9]*:\t *//p'
}

# assert_near SEEN EXPECTED WHAT: within a tenth.
assert_near() {
    assert_between "$1" $(($2 * 9 / 10)) $(($2 * 11 / 10)) "$3"
}

@test "searches and relocations are those that the loader reports" {
    probe lifecycle
    need_loader_symbols
    assert_equal "$(steps '.kind == "relocation"' .library)" "$(loader_says reloc "$PROBES/lifecycle" |
        sed -n 's|^relocation processing: .*/\([^ ]*\).*|\1|p' | paste -sd ' ')"
    assert_equal "$(steps '.kind == "mapping"' .library)" "$(loader_says files "$PROBES/lifecycle" |
        sed -n 's/^file=\([^ ]*\) .*generating link map$/\1/p' | paste -sd ' ')"
    assert_equal "$(startup '[.library_parts[].failed_opens] | add')" \
        "$(events 'map(select(.error)) | length' --name=openat)"
}

@test "steps cost what the call paths say" {
    probe lifecycle
    need_loader_symbols
    while read -r kind function; do
        assert_equal "$(startup "[.steps[] | select(.kind == \"$kind\") | .inclusive] | add")" \
            "$(FRAMES=$function sum_paths 'index(path, substr(frames, 1, length(frames) - 1))')" "$kind"
    done <<'END'
relocation _dl_relocate_object
mapping _dl_map_object_from_fd
lazy_bind _dl_runtime_resolve
dlopen dlopen;
END
    assert_equal "$(startup '[.parts[] | select(.kind == "symbol_lookup") | .instructions] | add')" \
        "$(inclusive_cost '_dl_relocate_object;_dl_lookup_symbol_x')"
}

@test "a lazy bind ends where the function that it found begins" {
    probe plt_lazy
    assert_equal "$(steps '.name == "plugin_a"' '"\(.kind) \(.library) \(.stage)"')" "lazy_bind plt_lazy main"
    assert_equal "$(startup '[.steps[] | select(.kind == "lazy_bind") | .inclusive] | add')" \
        "$(sum_paths 'index(path, ";_dl_runtime_resolve")')"
    LD_BIND_NOW=1 probe plt_lazy
    assert_equal "$(steps '.kind == "lazy_bind"' .name)" ""
}

@test "libraries that are never called, and why each was loaded" {
    probe startup/nesting
    assert_equal "$(startup '.unused_libraries | map([.name, .needed_by // .opened_by]) | sort')" \
        '[["libhelper.so","libidle.so"],["libidle.so","nesting"],["libinner.so","opens"],["libtable.so","nesting"]]'
    assert_equal "$(startup '.unused_libraries[] | select(.name == "libidle.so") | .instructions')" \
        "$(startup '[.steps[].instructions] | add' --library=libidle)"
    assert_contains "$(startup .findings)" "4 libraries were loaded but never called"
    assert_equal "$(steps '.kind == "dlopen" and (.library | not)' .name)" /nonexistent/libabsent.so

    probe lifecycle
    assert_equal "$(startup '.libraries[] | select(.name | startswith("liblifecycle")) | .used' | sort | paste -sd ' ')" \
        "false true"
}

@test "two libraries at one address stay apart" {
    probe dl_reuse
    assert_equal "$(steps '.kind == "dlopen" or .kind == "dlclose"' .library)" \
        "libplugin_a.so libplugin_a.so libplugin_b.so libplugin_b.so"
    assert_equal "$(steps '.list == "init" and .stage == "main"' .library)" "libplugin_a.so libplugin_b.so"
}

@test "a loader without debug symbols gives the same constructors, and says what is missing" {
    local functions='.list or .kind == "lazy_bind" or .kind == "dlopen"' expected
    local names='"\(.kind):\(if .kind == "lazy_bind" then .library else .name end)"'
    need_programs cc objcopy
    objcopy -R .note.gnu.build-id -R .gnu_debuglink /lib64/ld-linux-x86-64.so.2 ld.so
    cp "$SOURCE/tests/probes/startup/plugins.c" .
    cc -I "$SOURCE/tests/probes" -o plugins plugins.c
    record -- ./plugins "$PROBES/startup/libinner.so"
    expected=$(steps "$functions" "$names")
    assert_contains "$expected" "constructor:inner_start"

    cc -I "$SOURCE/tests/probes" -o plugins plugins.c -Wl,--dynamic-linker="$PWD/ld.so"
    record -- ./plugins "$PROBES/startup/libinner.so"
    assert_equal "$(steps "$functions" "$names")" "$expected"
    assert_equal "$(startup .loader_steps_seen)" false
    assert_contains "$(startup .notices)" libc6-dbg
    assert_startup_adds_up
}

@test "a shell wrapper and the program that it becomes both start up" {
    record -- sh -c "exec $PROBES/phases"
    assert_equal "$(startup '.programs | map(.startup > 10000000)')" "[false,true]"
    assert_equal "$(startup '.constructors[0].name')" constructor
    assert_startup_adds_up
}

# library_cost LIBRARY KIND...: in start-up.
library_cost() {
    startup "[.library_parts[] | select(.stage == \"startup\" and (.library | startswith(\"$1\"))
        and (.kind | inside(\"${*:2}\"))) | .instructions] | add"
}

# The figures below are Callgrind's, for Debian 12's packages.

@test "clang --version" {
    need_programs clang
    [[ $(clang --version) == "Debian clang version 14.0.6"* ]] || skip "the figures are for another clang"
    record -- clang --version
    need_loader_symbols
    assert_startup_adds_up
    assert_between "$(startup '100 * .stages[0].instructions / .total | round')" 87 93
    assert_near "$(library_cost "" relocation symbol_lookup ifunc)" 27000000 relocation
    while read -r library cost; do
        assert_near "$(library_cost "$library" relocation symbol_lookup ifunc)" "$cost" "$library"
    done <<'END'
libLLVM 13900000
libclang-cpp 8700000
libstdc++ 1700000
libz3 1500000
END
    assert_equal "$(startup '[.steps[] | select(.list == "init_array")] | length' --library=libLLVM)" 590
    assert_near "$(startup '[.constructors[].instructions] | add' --library=libLLVM)" 2900000 constructors
    assert_near "$(startup '[.parts[] | select(.kind == "lazy_bind") | .count] | add')" 320 "lazy binds"
    assert_near "$(startup '[.stages[].syscalls] | add')" 730 syscalls
    assert_equal "$(startup '.libraries[0] | [.name, .file_pages > 1000, .anonymous_pages > 100, .syscalls > 0]')" \
        '["libLLVM-14.so.1",true,true,true]'
    assert_equal "$(startup '[.constructors[] | select(.library == "libLLVM-14.so.1") | [.list, .position, .offset]]
        | length == (unique | length)')" true
}

@test "stripped cmake --version" {
    need_programs cmake
    [[ $(cmake --version) == "cmake version 3.25.1"* ]] || skip "the figures are for another cmake"
    record -- cmake --version
    assert_startup_adds_up
    assert_between "$(startup '100 * .stages[0].instructions / .total | round')" 96 98
    assert_equal "$(startup '.constructors[0].library')" libgnutls.so.30
    assert_near "$(startup '.constructors[0].instructions')" 770000 "its constructor"
}
