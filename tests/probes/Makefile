# Builds the probes, from any folder: make -f tests/probes/Makefile OUT=folder
OUT ?= bin
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
VPATH = $(HERE)

# -O0 keeps every call in the source a call in the binary.
FLAGS  = -O0 -g -Wall -fno-builtin -pthread
ORIGIN = -L$(OUT) -Wl,-rpath,'$$ORIGIN'

FAULTS = $(addprefix $(OUT)/fault_,movaps load divide ud2 int3 jump)
SOURCES = $(notdir $(wildcard $(HERE)*.S $(HERE)*.c $(HERE)*.cpp))
PROBES = $(basename $(filter-out lifecycle_lib.c plugin.c fault_kinds.S,$(SOURCES))) \
         lifecycle_static lifecycle_stripped lifecycle_static_stripped heap_peak_static \
         phases_static phases_stripped phases_static_stripped phases_O2 phases_O2_stripped \
         dynamic_frames_O2 vdso_calls_static \
         $(notdir $(FAULTS))

# Without these compilers, the tests that need them are skipped.
# The Rust probes need version 1.70, for OnceLock; Debian 12's own is older.
HAS_RUST := $(shell rustc --version 2>/dev/null | awk -F '[ .]' '$$2 * 1000 + $$3 >= 1070')
ifneq ($(shell command -v clang),)
PROBES += dynamic_frames_clang dynamic_frames_clang_O2
endif
ifneq ($(shell command -v musl-gcc),)
PROBES += phases_musl phases_musl_stripped phases_musl_static phases_musl_static_stripped \
          unwind_longjmp_musl
endif

REPEAT = $(addprefix repeat/,$(basename $(notdir $(wildcard $(HERE)repeat/*.c))))
PROBES += $(REPEAT) $(if $(HAS_RUST),repeat/hashmap)

# A subfolder of probes brings its own rules, and adds to PROBES.
all:
include $(wildcard $(HERE)*/probes.mk)

all: $(addprefix $(OUT)/,$(PROBES))

$(OUT):
	mkdir -p $@

$(OUT)/%: %.S probe.h | $(OUT)
	$(CC) -g -static -nostdlib -o $@ $<
$(OUT)/%: %.c probe.h | $(OUT)
	$(CC) $(FLAGS) -o $@ $< $(LINK)
$(OUT)/%: %.cpp probe.h | $(OUT)
	$(CXX) -std=gnu++17 $(FLAGS) -o $@ $< $(LINK)
$(OUT)/%_static: %.cpp probe.h | $(OUT)
	$(CXX) -std=gnu++17 $(FLAGS) -DSTATIC -static -o $@ $<
$(OUT)/%_static: %.c probe.h | $(OUT)
	$(CC) $(FLAGS) -static -o $@ $<
$(OUT)/%_O2: %.c probe.h | $(OUT)
	$(CC) $(FLAGS) -O2 -o $@ $<
$(OUT)/%_clang: %.c probe.h | $(OUT)
	clang $(FLAGS) -o $@ $<
$(OUT)/%_clang_O2: %.c probe.h | $(OUT)
	clang $(FLAGS) -O2 -o $@ $<
$(OUT)/%_musl: %.c probe.h | $(OUT)
	musl-gcc $(FLAGS) -o $@ $<
$(OUT)/%_musl_static: %.c probe.h | $(OUT)
	musl-gcc $(FLAGS) -static -o $@ $<
$(FAULTS): $(OUT)/fault_%: fault_kinds.S probe.h | $(OUT)
	$(CC) -g -static -nostdlib -DFAULT_$* -o $@ $<
$(OUT)/%_stripped: $(OUT)/%
	strip -o $@ $<

SHARED = $(CC) $(FLAGS) -shared -fPIC -Wl,-Bsymbolic -o $@ $<
$(OUT)/liblifecycle.so: lifecycle_lib.c probe.h | $(OUT)
	$(SHARED)
$(OUT)/liblifecycle_plugin.so: lifecycle_lib.c probe.h | $(OUT)
	$(SHARED) -DPLUGIN
$(OUT)/libplugin_a.so: plugin.c probe.h | $(OUT)
	$(SHARED)
$(OUT)/libplugin_b.so: plugin.c probe.h | $(OUT)
	$(SHARED) -DSECOND

$(OUT)/lifecycle: $(OUT)/liblifecycle.so $(OUT)/liblifecycle_plugin.so
$(OUT)/lifecycle: LINK = $(ORIGIN) -llifecycle -ldl
$(OUT)/plt_lazy: $(OUT)/libplugin_a.so
$(OUT)/plt_lazy: LINK = $(ORIGIN) -lplugin_a -Wl,-z,lazy
$(OUT)/dl_reuse: $(OUT)/libplugin_a.so $(OUT)/libplugin_b.so
$(OUT)/dl_reuse: LINK = $(ORIGIN) -ldl

$(OUT)/killed: asleep.h
$(OUT)/optimized: optimized.c probe.h | $(OUT)
	gcc $(FLAGS) -O2 -o $@ $<
$(OUT)/foreign_i386: foreign_i386.S | $(OUT)
	$(CC) -m32 -static -nostdlib -o $@ $<

$(OUT)/odd_names: odd_names.c probe.h | $(OUT)
	$(CC) $(FLAGS) -o $@ $<
	objcopy --redefine-sym "name_quote=q\"uo'te\\back" \
	        --redefine-sym 'name_script=</script><script>alert(1)</script>' \
	        --redefine-sym "name_newline=$$(printf 'two\nlines;a b')" \
	        --redefine-sym "name_bytes=$$(printf 'bad\377\376utf8')" $@

$(OUT)/repeat:
	mkdir -p $@
$(addprefix $(OUT)/,$(REPEAT)): $(wildcard $(HERE)repeat/*.h) asleep.h | $(OUT)/repeat
$(OUT)/repeat/openmp: LINK = -fopenmp
$(OUT)/repeat/hashmap: repeat/hashmap.rs | $(OUT)/repeat
	MAKEFLAGS= rustc -O -o $@ $<

.PHONY: all
.DELETE_ON_ERROR:
