# These use the recorder's decoder to find the instructions that it claims to know.
DIRECT = $(HERE)../../vg-timeline/direct
DECODER = $(addprefix $(OUT)/direct/,decode.o plan.o integer_forms.o vector_forms.o)
WITH_DECODER = $(CC) -O2 -g -Wall -fno-pie -I$(DIRECT)/..

PROBES += direct/random_code direct/access_sizes direct/corners direct/strings direct/reloads

$(OUT)/direct:
	mkdir -p $@
$(DECODER): $(OUT)/direct/%.o: $(DIRECT)/%.c $(wildcard $(DIRECT)/*.h) | $(OUT)/direct
	$(WITH_DECODER) -c -o $@ $<
$(OUT)/direct/random_code $(OUT)/direct/access_sizes: $(OUT)/direct/%: direct/%.c direct/cases.h $(DECODER)
	$(WITH_DECODER) -no-pie -o $@ $< $(DECODER)
$(OUT)/direct/corners $(OUT)/direct/strings: | $(OUT)/direct
$(OUT)/direct/corners: LINK = -lm
$(OUT)/direct/libreloaded.so: direct/reloads.c probe.h | $(OUT)/direct
	$(SHARED) -DLIBRARY -Wl,--build-id
$(OUT)/direct/reloads: $(OUT)/direct/libreloaded.so
$(OUT)/direct/reloads: LINK = $(ORIGIN) -ldl
