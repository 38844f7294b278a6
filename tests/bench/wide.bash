# Workloads of other kinds, which the recorder was not tuned to. `scale` multiplies their work.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the variables are shared with the caller

WIDE_WORKLOADS=(rust node server syscalls threads build gtest maps)

WORKLOAD_PACKAGE+=([rust]=gcc [node]=gcc [server]=gcc [syscalls]=gcc [threads]=gcc [build]=make
    [gtest]=googletest [maps]=g++)

prepare_rust() {
    rustc -O -g -o words "$INPUTS/words.rs"
    command=(./words $((300000 * scale)))
}

prepare_node() {
    command=("$(command -v node)" -e "const seen = new Map();
        for (let i = 0; i < $((300000 * scale)); i++) seen.set('key' + (i % 50000), JSON.stringify([i]));
        console.log(seen.size)")
}

prepare_kernel() {
    gcc -O2 -g -pthread -o kernel "$INPUTS/kernel.c"
    command=(./kernel "$@")
}

prepare_server() {
    prepare_kernel serve $((10000 * scale))
}

prepare_syscalls() {
    prepare_kernel syscalls $((1000000 * scale))
}

prepare_threads() {
    prepare_kernel threads $((1000 * scale))
}

prepare_build() {
    printf 'all: %s\nstep%%:\n\t@basename $@\n' "$(seq -f step%g -s ' ' $((200 * scale)))" >steps.mk
    command=(/usr/bin/make -r -f steps.mk)
}

prepare_gtest() {
    local folder=/usr/src/googletest/googletest
    g++ -O2 -g -I"$folder" -I"$folder/include" -o gtest_samples \
        "$folder"/src/gtest{-all,_main}.cc "$folder"/samples/sample{1,2,4}.cc \
        "$folder"/samples/sample[1-8]_unittest.cc
    command=(./gtest_samples --gtest_print_time=0 "--gtest_repeat=$((500 * scale))")
}

prepare_maps() {
    g++ -O2 -g -pthread -o maps "$INPUTS/maps.cpp"
    command=(./maps $((30 * scale)))
}
