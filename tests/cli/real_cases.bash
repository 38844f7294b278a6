# Programs that others wrote, and what must hold for each. real_programs.bats checks the quick ones,
# and tests/slow/real_programs all of them. Needs helpers.bash.
# shellcheck shell=bash

INPUTS=$SOURCE/tests/probes/real

# A row has a name, the Debian packages, traits, the exit status, and a command, which runs in a
# folder that holds the files `numbers` and `words.c`, and whatever `prepare_NAME` has made.
#   r  two recordings are the same file     s  they are under --seed
#   d  recorded with --data=yes             h  its heap cannot be seen
#   v  its signal handlers allocate         -  none of these
# Shells and gawk need the seed: they spell out a pid, at a cost that depends on its length.
real_cases() {
    cat <<'END'
dash        dash             -  3 dash -c 'seq 5000 | sort -r | head -n 3 | tr 9 x; exit 3'
bash        bash             s  4 bash -c 'f() { (($1 < 2)) && r=1 || { f $(($1 - 1)); r=$((r * $1)); }; }; trap "echo bye" EXIT; f 15; echo $r; exit 4'
zsh         zsh              s  0 zsh -fc 'zmodload zsh/mathfunc; a=({1..200}); print ${(On)a[1,9]} $((sqrt(2)))'
busybox     busybox          -  0 busybox sh -c 'busybox sort -rn numbers | busybox md5sum'
script      coreutils        s  0 env ./script 'two words' ''
python      python3          s  0 python3 -S -c 'import json, re; print(json.dumps(re.findall("1.3", open("numbers").read())))'
threads     python3          d  0 python3 -S -c 'import os, threading; t = threading.Thread(target=lambda: print(sum(range(10000)), flush=True)); t.start(); t.join(); print(os.system("exit 2"))'
perl        perl             r  9 perl -e 'eval { die "inner\n" }; print $@, join(" ", sort { $b <=> $a } 1 .. 99); $! = 9; die "outer\n"'
ruby        ruby             -  0 ruby --disable-gems -e 'f = Fiber.new { 3.times { Fiber.yield _1 } }; p f.resume, f.resume, Thread.new { (1..999).sum }.value'
lua         lua5.4           s  0 lua5.4 -e 'print(coroutine.wrap(function() coroutine.yield(pcall(error, "thrown")) end)())'
luajit      luajit           s  0 luajit -e 'local s = 0; for i = 1, 1e5 do s = s + i % 7 end; print(s, pcall(error, "thrown"))'
tcl         tcl              -  0 tclsh script.tcl
php         php-cli          s  0 php -n -r 'echo md5(json_encode(preg_grep("/1.3/", file("numbers")))), "\n";'
guile       guile-3.0        d  0 guile -c '(display (call/cc (lambda (k) (k (apply + (iota 9999))))))'
node        nodejs           s  0 node -e 'require("fs").promises.readFile("numbers", "utf8").then(text => console.log(text.match(/1.3/g).length))'
java        default-jdk-headless - 0 java -Xmx32m -XX:-UsePerfData -XX:+UseSerialGC -cp . Sum
gawk        gawk             s  0 gawk '{ sum[$1 % 7] += $1 } END { for (i = 0; i < 7; i++) print sum[i] }' numbers
sed         sed              r  0 sed -En 's/^(.)(.)\2\1$/\2/p' numbers
grep        grep             r  2 grep -P '^(\d)\1{3}' numbers absent
bc          bc               r  0 bc -l pi.bc
m4          m4               r  0 m4 count.m4
jq          jq               s  0 jq -sc '.[:500] | group_by(. % 3) | map(add)' numbers
sqlite      sqlite3          s  0 sqlite3 :memory: 'select sum(value) from generate_series(1, 10000)'
gcc         gcc              -  0 gcc -O2 -S -o - words.c
g++         g++              -  1 sh -c 'echo "template <int n> int f = f<n - 1>; int x = f<9>;" | g++ -ftemplate-depth=20 -fsyntax-only -xc++ - 2>&1'
clang       clang            s  0 clang -O1 -S -o - words.c
gfortran    gfortran         -  0 sh -c 'gfortran sum.f90 && ./a.out'
rustc       rustc            -  0 rustc --crate-type=lib --emit=asm -o /dev/stdout twice.rs
bison       bison            -  0 sh -c 'bison -o sum.c sum.y && cksum sum.c'
objdump     binutils         r  0 objdump -d -j .plt /usr/bin/true
make        make             -  0 make -s -j2
cmake       cmake            s  0 cmake -P script.cmake
gdb         gdb              -  0 gdb -nx -batch -ex 'print 6 * 7' -ex 'print nothing' -ex 'info files' /usr/bin/true
git         git              r  0 git log --patch
git_gc      git              -  0 sh -c 'git repack -adq --threads=2 && git count-objects'
tar         tar              -  0 tar --mtime=@0 -czf - numbers words.c
xz          xz-utils         rd 0 xz -T2 -0 --block-size=16k -c numbers
zstd        zstd             rd 0 zstd -T2 -c numbers
bzip2       bzip2            r  0 bzip2 -c numbers
find        findutils        -  0 find . -name '*.c' -exec wc -l {} +
openssl     openssl          r  0 openssl dgst -sha512 numbers
xmllint     libxml2-utils    s  0 xmllint --xpath 'count(//*)' "$SOURCE/viewer-cli/schemas/rules.xsd"
dot         graphviz         -  0 dot -Tplain graph.dot
vim         vim              -  0 vim -u NONE -i NONE -es -c 'g/^1.3$/print' -c quit numbers
shellcheck  shellcheck       -  1 shellcheck script
ripgrep     ripgrep          d  0 rg --no-config -j2 --count '1.3' .
gofmt       golang-go        h  0 gofmt sum.go
fzf         fzf              dh 0 sh -c 'exec fzf --filter=1234 <numbers'
redis       redis-server     d  0 "$INPUTS/redis_session"
nginx       nginx-light,curl -  0 "$INPUTS/nginx_session" "$(free_port)"
postgres    postgresql       v  0 "${unprivileged[@]}" ./postgres_session
END
}

prepare_script() {
    printf '#!/bin/sh\necho $0 "$*"\n' >script
    chmod +x script
}

prepare_shellcheck() {
    prepare_script
}

prepare_tcl() {
    echo 'after 10 {set done [lsort -decreasing {a c b}]}; vwait done; puts $done' >script.tcl
}

prepare_java() {
    javac -d . "$INPUTS/Sum.java"
}

prepare_bc() {
    printf '%s\n' 'scale = 60; 4 * a(1)' quit >pi.bc
}

prepare_m4() {
    echo 'changequote([,])define(down, [$1 ifelse($1, 0, , [down(decr($1))])])down(99)' >count.m4
}

prepare_gfortran() {
    printf '%s\n' 'print *, sum([(i, i = 1, 100)])' end >sum.f90
}

prepare_rustc() {
    echo 'pub fn twice(n: u32) -> u32 { n << 1 }' >twice.rs
}

prepare_bison() {
    printf '%s\n' %% "sum: 'n' | sum '+' 'n';" >sum.y
}

prepare_make() {
    printf '%s\n' 'all: numbers.sum words.c.sum; cat $^' '%.sum: %; cksum $< >$@' >Makefile
}

prepare_cmake() {
    printf '%s\n' 'file(SHA1 numbers hash)' 'message(STATUS ${hash})' >script.cmake
}

prepare_git() {
    git init -q .
    for number in 1 2 3; do
        seq "${number}00" >file
        git add file
        git -c user.name=Test -c user.email=test@example.org commit -qm "Count to ${number}00"
    done
}

prepare_git_gc() {
    prepare_git
}

prepare_dot() {
    echo 'digraph { a -> { b c } -> d -> a }' >graph.dot
}

prepare_gofmt() {
    echo 'package main;func main(){s:=0;for i:=0;i<9;i++{s+=((i))};println(s)}' >sum.go
}

# PostgreSQL refuses to run as root. Up to version 15, it starts its workers from signal handlers.
prepare_postgres() {
    PATH=$(printf '%s:' /usr/lib/postgresql/*/bin)$PATH
    cp "$INPUTS/postgres_session" .
    if [ "$(id -u)" = 0 ]; then
        unprivileged=("${AS_NOBODY[@]}")
        open_test_folder
        chown nobody .
    fi
    "${unprivileged[@]}" initdb --no-sync --auth=trust --username=tester data >/dev/null
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# in_fresh_folder COMMAND...: each run starts from the same files, under the same name.
in_fresh_folder() (
    rm -rf folder && cp -a prepared folder && cd folder &&
        exec env -i PATH="$PATH" HOME="$PWD" PWD="$PWD" timeout -s KILL 900 "$@" </dev/null 3>&-
)

# record_case TRACE: and holds the program to what it did under --tool=none.
record_case() {
    local seen=0
    in_fresh_folder "$VGT" record -q -o "../$1" "${options[@]}" -- "${command[@]}" \
        >stdout 2>stderr || seen=$?
    diff stderr expected_stderr
    assert_equal "$seen" "$status" status
    cmp stdout expected_stdout
    TRACE=$1 wait_until is_sealed
}

# assert_view_works VIEW [OPTION...]: for `check`, this means that no built-in rule is broken.
assert_view_works() {
    local shown="views/$*"
    if ! COLUMNS=80 G_DEBUG=fatal-warnings "$VGT" "$1" "$TRACE" "${@:2}" >"$shown" 2>complaints ||
        [ ! -s "$shown" ]; then
        fail "vgt $* failed:" "$(cat complaints)" "$(head -n 30 "$shown" | cat -v | cut -c -200)"
    fi
}

assert_views_work() {
    local view failed=0 views=(report top 'top --by=line' tree 'tree --bottom-up' events startup
        annotate stacks signatures graph 'html --output=-'
        'export --to='{pprof,speedscope,speedscope-timeline,callgrind,cachegrind,chrome,xml})

    [[ $traits != *d* ]] || views+=(memory sharing)

    if [[ $traits == *h* ]]; then
        views+=('heap --mapped')
    else
        views+=(heap 'export --to=massif')
    fi
    if [[ $traits == *v* ]]; then
        assert_equal "$("$VGT" check "$TRACE" --format=json | jq -c '[.violations[].rule] | unique')" \
            '["signal-handler"]'
    elif [[ $traits != *h* ]]; then
        views+=(check)
    fi
    mkdir views
    for view in "${views[@]}"; do
        # shellcheck disable=SC2086 # a view and its options
        assert_view_works $view || failed=1
    done
    "$VGT" baseline "$TRACE" -o baseline.vgt
    assert_equal "$("$VGT" diff baseline.vgt "$TRACE" --format=json |
        jq -c '[(.totals[] | select(. != 0)), .causes[]]')" '[]' "changes since its own baseline"
    return "$failed"
}

# check_case NAME
check_case() {
    local name traits status words command seen=0 options=() unprivileged=()

    read -r name _ traits status words < <(real_cases | awk -v name="$1" '$1 == name')
    # Debian's own programs, rather than a version manager's wrappers.
    export PATH=/usr/bin:/usr/sbin:$PATH HOME=$PWD
    mkdir prepared && cd prepared || return
    seq 9999 >numbers
    cp "$INPUTS/words.c" .
    ! declare -F "prepare_$name" >/dev/null || "prepare_$name"
    cd ..
    eval "command=($words)"
    need_programs "${command[0]}"
    [[ $traits != *d* ]] || options+=(--data=yes)
    [[ $traits != *s* ]] || options+=(--seed=1)

    in_fresh_folder "$VALGRIND" -q --tool=none --trace-children=yes "${command[@]}" \
        >expected_stdout 2>expected_stderr || seen=$?
    assert_equal "$seen" "$status" "status under --tool=none" || fail "$(cat expected_stderr)"
    [ -s expected_stdout ]

    record_case "$TRACE"
    assert_equal "$(report .complete)" true
    assert_adds_up
    assert_views_work
    if [[ $traits == *[rs]* ]]; then
        record_case again.vgt
        cmp "$TRACE" again.vgt || fail "$("$VGT" repeat "$TRACE" again.vgt)"
    fi
}

AS_NOBODY=(setpriv --reuid=nobody --regid=nogroup --clear-groups)

# Lets other users into the test's folder, which bats makes inside a private one.
open_test_folder() {
    chmod a+x "$BATS_RUN_TMPDIR"
}
