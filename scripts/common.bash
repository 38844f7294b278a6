# Shared by scripts/try, scripts/test and tests/bench/run. Progress goes to standard error.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for those scripts

SOURCE=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

BUILD_PACKAGES=(build-essential autoconf automake pkg-config valgrind libglib2.0-dev libzstd-dev
    libiberty-dev libxml2-dev libjansson-dev libxxhash-dev libdw-dev libdeflate-dev libzydis-dev
    zlib1g-dev)

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "${0##*/}: $*"
    exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    [ "$status" = 0 ] || say "$output"
    return "$status"
}

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# install_missing PACKAGE...
install_missing() {
    local package missing=() as_root=()

    if ! command -v apt-get >/dev/null; then
        say "This is not Debian, so nothing is installed. Needed are the equivalents of: $*"
        return
    fi
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 0

    say "Installing ${missing[*]}"
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || die "without sudo, run as root: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    # One unreachable source fails the update, yet the packages may well come from another.
    quietly "${as_root[@]}" apt-get update </dev/null || true
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}" </dev/null ||
        die "could not install ${missing[*]}"
}

# configure_in FOLDER [OPTION...]: FOLDER is a name in the checkout. Autoconf refuses a source path
# with spaces, and the relative one has none.
configure_in() (
    cd "$SOURCE" && quietly autoreconf --install && mkdir -p "$1" && cd "$1" &&
        quietly ../configure "${@:2}"
)

# Builds into the checkout's folder `build`.
build() {
    install_missing "${BUILD_PACKAGES[@]}"
    say "Building in $SOURCE/build"
    [ -e "$SOURCE/build/Makefile" ] || configure_in build || die "configure failed"
    quietly make -C "$SOURCE/build" -j "$(nproc)" || die "the build failed"
}
