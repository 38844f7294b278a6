#!/usr/bin/env bats
# `make install`, without touching Valgrind's own folder.
load helpers

@test "an installed vgt records, follows children and reports, wherever it is moved" {
    MAKEFLAGS='' make -s -C "$BUILD" install DESTDIR="$PWD/staged"
    mv staged 'another place'
    # shellcheck disable=SC2034 # for the helpers
    VGT=$(find "$PWD/another place" -path '*/bin/vgt')
    probe spawn
    assert_only_path 'main;in_spawn' 4000
    is_sealed
}

@test "uninstall removes every file that install made" {
    MAKEFLAGS='' make -s -C "$BUILD" install DESTDIR="$PWD/staged"
    assert_contains "$(find staged)" vgtimeline-amd64-linux
    MAKEFLAGS='' make -s -C "$BUILD" uninstall DESTDIR="$PWD/staged"
    assert_equal "$(find staged ! -type d)" ""
}

@test "configure says plainly that other machines are not supported" {
    run ! "$SOURCE/configure" --host=aarch64-linux-gnu
    assert_contains "$output" "amd64 Linux only"
}
