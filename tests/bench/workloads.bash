# The workloads that README.md describes. prepare_NAME makes its inputs in the current folder and
# sets `command`, which writes its result to standard output.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the caller

WORKLOADS=(hello cmake clang bzip2 python sqlite matmul cc1plus)
INPUTS=$SOURCE/tests/bench

declare -A WORKLOAD_PACKAGE=([hello]=gcc [cmake]=cmake [clang]=clang [bzip2]=bzip2 [python]=python3
    [sqlite]=sqlite3 [matmul]=gcc [cc1plus]=g++)

prepare_hello() {
    gcc -O2 -g -o hello "$INPUTS/hello.c"
    command=(./hello)
}

prepare_cmake() {
    command=(/usr/bin/cmake --version)
}

prepare_clang() {
    command=(/usr/bin/clang --version)
}

prepare_bzip2() {
    cat "/usr/include/c++/$(g++ -dumpversion)"/bits/* >headers
    truncate --size='<3000000' headers
    command=(/usr/bin/bzip2 -c headers)
}

prepare_python() {
    command=(/usr/bin/python3 "$INPUTS/mixed.py")
}

prepare_sqlite() {
    command=(/usr/bin/sqlite3 :memory: -init "$INPUTS/index.sql" .quit)
}

prepare_matmul() {
    gcc -O2 -g -o matmul "$INPUTS/matmul.c"
    command=(./matmul)
}

prepare_cc1plus() {
    g++ -E -o unit.ii "$INPUTS/unit.cpp"
    command=("$(g++ -print-prog-name=cc1plus)" -quiet -O2 -fpreprocessed unit.ii -o -)
}
