DATA_PROBES = data/matrix data/slots data/slots_O2 data/containers data/openmp_sums \
              $(if $(shell command -v clang),data/slots_clang_O2) \
              $(if $(shell command -v musl-gcc),data/slots_musl) \
              $(if $(HAS_RUST),data/counters data/scoped)
PROBES += $(DATA_PROBES)

$(OUT)/data:
	mkdir -p $@
$(addprefix $(OUT)/,$(DATA_PROBES)): | $(OUT)/data
$(OUT)/data/containers: FLAGS += -O2
$(OUT)/data/openmp_sums: LINK = -fopenmp
$(OUT)/data/%: data/%.rs
	MAKEFLAGS= rustc -O -g -o $@ $<
