EXPORT_PROBES = export/tangle export/tangle_changed
PROBES += $(EXPORT_PROBES) export/heir

$(OUT)/export:
	mkdir -p $@
$(OUT)/export/heir: | $(OUT)/export
$(OUT)/export/tangle_changed: DEFINES = -DCHANGED
$(addprefix $(OUT)/,$(EXPORT_PROBES)): $(HERE)export/tangle.c $(HERE)probe.h | $(OUT)/export
	$(CC) $(FLAGS) $(DEFINES) -o $@ $<
