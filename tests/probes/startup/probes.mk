STARTUP = $(OUT)/startup
STARTUP_PROBES = nesting fill objects objects_fixed objects_static_stripped
ifneq ($(shell command -v musl-gcc),)
STARTUP_PROBES += plugins_musl
endif
PROBES += $(addprefix startup/,$(STARTUP_PROBES))

$(STARTUP):
	mkdir -p $@
$(addprefix $(STARTUP)/,$(STARTUP_PROBES)): | $(STARTUP)
$(STARTUP)/%: FLAGS += -I$(HERE) -I$(HERE)../../vg-timeline/include \
    $(shell pkg-config --cflags valgrind)

STARTUP_NEEDS = -L$(STARTUP) -Wl,-rpath,'$$ORIGIN',--no-as-needed
STARTUP_LIBRARY = $(FLAGS) -shared -fPIC -o $@ $<
$(STARTUP)/libinner.so: startup/library.c | $(STARTUP)
	$(CC) $(STARTUP_LIBRARY) -DINNER
$(STARTUP)/libinner_musl.so: startup/library.c | $(STARTUP)
	musl-gcc $(STARTUP_LIBRARY) -DINNER
$(STARTUP)/libhelper.so: startup/library.c | $(STARTUP)
	$(CC) $(STARTUP_LIBRARY) -DHELPER -Wl,-init=helper_init
$(STARTUP)/libidle.so: startup/library.c $(STARTUP)/libhelper.so
	$(CC) $(STARTUP_LIBRARY) -DIDLE $(STARTUP_NEEDS) -lhelper
$(STARTUP)/libtable.so: startup/library.c | $(STARTUP)
	$(CC) $(STARTUP_LIBRARY) -DTABLE -nostdlib

$(STARTUP)/nesting: $(addprefix $(STARTUP)/,libinner.so libidle.so libtable.so)
$(STARTUP)/nesting: LINK = $(STARTUP_NEEDS) -lidle -ltable -Wl,-z,lazy
$(STARTUP)/plugins_musl: $(STARTUP)/libinner_musl.so
$(STARTUP)/objects_fixed: startup/objects.cpp
	$(CXX) $(FLAGS) -fno-pie -no-pie -Wl,-z,lazy -o $@ $<
