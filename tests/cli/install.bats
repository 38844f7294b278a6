#!/usr/bin/env bats
# A release: what it holds, and that it builds, installs and records.
load helpers

setup_file() {
    export RELEASE=$BATS_FILE_TMPDIR/release
    make -s -C "$BUILD" distdir distdir="release-$$"
    mv "$BUILD/release-$$" "$RELEASE"
}

@test "a release holds every file of the repository" {
    [ -e "$SOURCE/.git" ] || skip "this is not a checkout"
    git -C "$SOURCE" ls-files | grep -vx .gitignore | sort >tracked
    find "$RELEASE" -type f -printf '%P\n' | sort >released
    assert_equal "$(comm -23 tracked released)" "" "files left out"
}

@test "installed to a prefix, it records and seals without its build folder, and uninstalls" {
    mkdir build
    (cd build && "$RELEASE/configure" -q --prefix="$BATS_TEST_TMPDIR/prefix" \
        PKG_CONFIG_PATH="$(sed -n 's/^PKG_CONFIG_PATH = //p' "$BUILD/Makefile")" \
        --disable-valgrind-link CFLAGS='-O0 -fstack-protector-strong')
    make -s -C build -j "$(nproc)" install
    mv build elsewhere

    VGT=$PWD/prefix/bin/vgt probe spawn
    assert_only_path 'main;in_spawn' 4000

    # Here only the recorder can find the viewer that seals.
    VALGRIND_LIB=$(dirname "$(find "$PWD/prefix" -name vgtimeline-amd64-linux)") \
        "$VALGRIND" -q --tool=vgtimeline --vgtimeline-out-file="$TRACE" "$PROBES/count_exact"
    is_sealed
    assert_equal "$(total instructions)" 25265

    mv elsewhere build
    make -s -C build uninstall
    assert_equal "$(find prefix ! -type d)" ""
}

@test "configure says plainly that other machines are not supported" {
    run ! "$RELEASE/configure" --host=aarch64-linux-gnu
    assert_contains "$output" "amd64 Linux only"
}
