DOCS_PROBES = docs/sample docs/sample.so
PROBES += $(DOCS_PROBES)

$(OUT)/docs:
	mkdir -p $@
$(addprefix $(OUT)/,$(DOCS_PROBES)): | $(OUT)/docs
$(addprefix $(OUT)/,$(DOCS_PROBES)): FLAGS += \
	-I$(HERE)../../vg-timeline/include $(shell pkg-config --cflags valgrind)
$(OUT)/docs/sample.so: docs/sample.c
	$(CC) $(FLAGS) -shared -fPIC -o $@ $<
