HEAP = $(addprefix heap/,entry_points entry_points_static patterns patterns_static \
       patterns_static_stripped own_malloc pools locks locks_static native churn_O2)
ifneq ($(shell command -v musl-gcc),)
HEAP += heap/patterns_musl heap/patterns_musl_static heap/locks_musl
endif
ifneq ($(HAS_RUST),)
HEAP += heap/bump heap/bump_inlined heap/bump_system heap/rust_locks heap/rust_locks_O2 \
        heap/rust_locks_O2_stripped
endif
PROBES += $(HEAP)

$(OUT)/heap:
	mkdir -p $@
$(addprefix $(OUT)/,$(HEAP)): | $(OUT)/heap
$(OUT)/heap/own_malloc $(OUT)/heap/pools: FLAGS += $(shell pkg-config --cflags valgrind)
$(OUT)/heap/entry_points $(OUT)/heap/entry_points_static: FLAGS += -fsized-deallocation
$(OUT)/heap/native: LINK = -ldl
$(OUT)/heap/bump: heap/bump.rs
	MAKEFLAGS= rustc -o $@ $<
$(OUT)/heap/bump_inlined: heap/bump.rs
	MAKEFLAGS= rustc -O -o $@ $<
$(OUT)/heap/bump_system: heap/bump.rs
	MAKEFLAGS= rustc -O -A warnings --cfg 'feature="system"' -o $@ $<
$(OUT)/heap/rust_locks: heap/rust_locks.rs
	MAKEFLAGS= rustc -o $@ $<
$(OUT)/heap/rust_locks_O2: heap/rust_locks.rs
	MAKEFLAGS= rustc -O -o $@ $<
