RULES_C   = $(addprefix rules/,classes_O0 classes_O2 classes_static roles_O0 roles_O2 client)
RULES_CXX = $(addprefix rules/,functors_O0 functors_O2 functors_bare)
PROBES += $(RULES_C) $(RULES_CXX) $(if $(HAS_RUST),rules/keys)
PROBES += $(if $(shell command -v clang),rules/classes_clang)

$(OUT)/rules:
	mkdir -p $@
$(OUT)/rules/%_O0: rules/%.c | $(OUT)/rules
	$(CC) $(FLAGS) -o $@ $<
$(OUT)/rules/%_O2: rules/%.c | $(OUT)/rules
	$(CC) $(FLAGS) -O2 -o $@ $<
$(OUT)/rules/classes_static: rules/classes.c | $(OUT)/rules
	$(CC) $(FLAGS) -O2 -static -fno-pie -o $@ $<
$(OUT)/rules/classes_clang: rules/classes.c | $(OUT)/rules
	clang $(FLAGS) -O2 -o $@ $<
$(OUT)/rules/%_O0: rules/%.cpp | $(OUT)/rules
	$(CXX) -std=gnu++17 -g -Wall -o $@ $<
$(OUT)/rules/%_O2: rules/%.cpp | $(OUT)/rules
	$(CXX) -std=gnu++17 -g -Wall -O2 -o $@ $<
$(OUT)/rules/keys: rules/keys.rs | $(OUT)/rules
	MAKEFLAGS= rustc -g -O -o $@ $<
$(OUT)/rules/libstore.so: rules/store.c | $(OUT)/rules
	$(CC) $(FLAGS) -O2 -shared -fPIC -Wl,-soname,libstore.so -o $@ $<
$(OUT)/rules/client: rules/client.c $(OUT)/rules/libstore.so
	$(CC) $(FLAGS) -O2 -o $@ $< -L$(@D) -lstore -Wl,-rpath,'$$ORIGIN'
$(OUT)/rules/functors_bare: $(OUT)/rules/functors_O2
	strip --strip-debug -o $@ $<
