REGION_PROBES = $(addprefix regions/,requests callgrind scoped two_calls)
PROBES += $(REGION_PROBES)

$(OUT)/regions:
	mkdir -p $@
$(addprefix $(OUT)/,$(REGION_PROBES)): $(HERE)../../vg-timeline/include/vgtimeline.h | $(OUT)/regions
$(addprefix $(OUT)/,$(REGION_PROBES)): LINK = -I$(HERE) -I$(HERE)../../vg-timeline/include \
    $(shell pkg-config --cflags valgrind)
