# These use the recorder's decoder to find the instructions that it claims to know.
DIRECT = $(HERE)../../vg-timeline/direct
DIRECT_SOURCES = $(addprefix $(DIRECT)/,decode.c plan.c integer_forms.c vector_forms.c)

PROBES += direct/random_code direct/access_sizes direct/corners direct/strings direct/reloads

$(OUT)/direct:
	mkdir -p $@
$(OUT)/direct/random_code $(OUT)/direct/access_sizes: $(OUT)/direct/%: direct/%.c direct/cases.h \
		$(DIRECT_SOURCES) $(wildcard $(DIRECT)/*.h) | $(OUT)/direct
	$(CC) -O2 -g -Wall -no-pie -fno-pie -I$(DIRECT)/.. -o $@ $< $(DIRECT_SOURCES)
$(OUT)/direct/corners $(OUT)/direct/strings: | $(OUT)/direct
$(OUT)/direct/corners: LINK = -lm
$(OUT)/direct/libreloaded.so: direct/reloads.c probe.h | $(OUT)/direct
	$(SHARED) -DLIBRARY -Wl,--build-id
$(OUT)/direct/reloads: $(OUT)/direct/libreloaded.so
$(OUT)/direct/reloads: LINK = $(ORIGIN) -ldl
