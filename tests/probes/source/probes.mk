PROBES += source/gcc5 source/gcc4 source/gcc_lto
ifneq ($(shell command -v clang++),)
PROBES += source/clang5 source/clang4
endif
ifneq ($(HAS_RUST),)
PROBES += source/rust
endif

$(OUT)/source:
	mkdir -p $@
$(OUT)/source/gcc_lto: source/inlined.cpp | $(OUT)/source
	g++ -O2 -g -gz -flto -o $@ $<
$(OUT)/source/gcc5 $(OUT)/source/gcc4: $(OUT)/source/gcc%: source/inlined.cpp | $(OUT)/source
	g++ -O2 -gdwarf-$* -o $@ $<
$(OUT)/source/clang5 $(OUT)/source/clang4: $(OUT)/source/clang%: source/inlined.cpp | $(OUT)/source
	clang++ -O2 -gdwarf-$* -o $@ $<
$(OUT)/source/rust: source/inlined.rs | $(OUT)/source
	MAKEFLAGS= rustc -O -g -o $@ $<
