# The recorder: a static program with no C library, linked with Valgrind's core.
#
# The user's flags stay out of it. A stack protector, for one, needs thread-local storage that a
# Valgrind tool does not have. RECORDER_CFLAGS adds flags on purpose.
COMPILE = $(CC) -I$(srcdir) -I$(top_builddir) $(platform_flags) $(code_flags) $(RECORDER_CFLAGS)
CPPASCOMPILE = $(COMPILE)
platform_flags = $(VALGRIND_CFLAGS:-I%=-isystem %) -DVGA_amd64=1 -DVGO_linux=1 \
	-DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1
# Translated code calls out with values live in vector registers; see tool/amd64_probes.c.
code_flags = -std=gnu11 -O2 -g $(WARNING_CFLAGS) -Wno-unused-parameter -mgeneral-regs-only \
	-ffreestanding -fno-stack-protector -fno-strict-aliasing -fno-pie -fcf-protection=none \
	-U_FORTIFY_SOURCE

tool = vgtimeline-amd64-linux
preload = vgpreload_core-amd64-linux.so

include_HEADERS = include/vgtimeline.h
pkgconfigdir = $(datadir)/pkgconfig
pkgconfig_DATA = include/vgtimeline.pc

pkglibexec_PROGRAMS = vgtimeline-amd64-linux
vgtimeline_amd64_linux_LINK = $(CC) -static -no-pie -nodefaultlibs -nostartfiles -u _start \
	-Wl,--build-id=none -Wl,-Ttext-segment=$(VALGRIND_LOAD_ADDRESS) $(VALGRIND_WRAPS) -o $@
vgtimeline_amd64_linux_LDADD = $(VALGRIND_LIBS)
LIBS =
vgtimeline_amd64_linux_SOURCES = $(format_sources) $(core_sources) $(tool_sources) $(direct_sources) \
	$(repeat_sources) $(startup_sources) $(heap_sources) $(data_sources)

format_sources = \
	format/chunk.c format/chunk.h format/codec.c format/codec.h format/data_records.h \
	format/entry_points.c format/entry_points.h format/heap_records.h format/metrics.h \
	format/runtime_libraries.c format/runtime_libraries.h \
	format/numbers.h format/records.h format/site_records.h format/slice_records.h \
	format/source_records.h format/startup_records.h format/syscalls.c format/syscalls.h
core_sources = \
	core/cache.c core/cache.h core/code.c core/code.h core/code_cache.c core/code_cache.h \
	core/data_cache.c core/data_cache.h \
	core/containers.c core/containers.h core/elf_file.c core/elf_file.h core/elf_go.c \
	core/elf_loading.c core/elf_parts.h core/host.h core/landing.c core/landing.h \
	core/pages.c core/pages.h core/paths.c core/paths.h core/regions.c core/regions.h \
	core/runs.c core/runs.h core/slices.c core/slices.h \
	core/stack_registry.c core/stack_registry.h core/stacks.c core/stacks.h \
	core/writer.c core/writer.h
tool_sources = \
	tool/amd64.c tool/amd64.h tool/amd64_assembler.h tool/amd64_lookups.h \
	tool/amd64_probes.c tool/amd64_strings.c tool/amd64_strings.h tool/branches.c tool/branches.h \
	tool/caches.c tool/caches.h tool/exec_target.c tool/exec_target.h \
	tool/first_level.c tool/first_level.h \
	tool/instrument.c tool/instrument.h tool/ir.h tool/main.c tool/objects.c tool/objects.h \
	tool/observers.c tool/observers.h tool/options.c tool/options.h \
	tool/phases.c tool/phases.h tool/probes.h tool/processes.c tool/processes.h \
	tool/region_requests.c tool/region_requests.h tool/signals.c tool/signals.h \
	tool/summary.c tool/summary.h tool/syscalls.c tool/syscalls.h tool/system.c tool/system.h \
	tool/threads.c tool/threads.h tool/timeline.c tool/timeline.h \
	tool/trace_file.c tool/trace_file.h tool/transfers.c tool/transfers.h tool/valgrind.h
direct_sources = \
	direct/blocks.c direct/blocks.h direct/builder.h direct/decode.c direct/decode.h \
	direct/direct.c direct/direct.h direct/edges.c direct/edges.h direct/exits.c direct/faults.c \
	direct/forms.h direct/integer_forms.c direct/layouts.c direct/operands.c direct/plan.c \
	direct/plan.h direct/probes.c direct/registers.h direct/routines.S direct/routines.h \
	direct/stack_pointer.c direct/translate.c direct/translate.h direct/vector_forms.c
repeat_sources = \
	repeat/amd64_instructions.c repeat/amd64_instructions.h repeat/calls.h \
	repeat/children.c repeat/children.h repeat/clock.c repeat/clock.h \
	repeat/descriptors.c repeat/descriptors.h repeat/entropy.c repeat/entropy.h \
	repeat/environment.c repeat/environment.h repeat/futex.c repeat/futex.h \
	repeat/identity.c repeat/identity.h repeat/initial_stack.c repeat/initial_stack.h \
	repeat/inputs.c repeat/inputs.h repeat/intercept.c repeat/intercept.h repeat/io_calls.c \
	repeat/machine.c repeat/machine.h repeat/outside.c repeat/outside.h repeat/poll_calls.c \
	repeat/scheduler.c repeat/scheduler.h repeat/signal_calls.c \
	repeat/signal_routing.c repeat/signal_routing.h repeat/task.h repeat/time_calls.c \
	repeat/timer.h repeat/timer_calls.c repeat/timers.c repeat/timers.h
startup_sources = \
	startup/constructors.c startup/constructors.h startup/handlers.c startup/handlers.h \
	startup/libraries.c startup/libraries.h startup/loader.c startup/loader.h \
	startup/startup.c startup/steps.c startup/steps.h
heap_sources = \
	heap/blocks.c heap/blocks.h heap/calls.c heap/calls.h heap/heap.c heap/heap.h \
	heap/ledger.c heap/ledger.h heap/locks.c heap/mappings.c heap/mappings.h \
	heap/nesting.c heap/nesting.h heap/ranges.c heap/ranges.h heap/requests.c heap/requests.h \
	heap/rust_locks.c heap/rust_locks.h heap/visibility.c heap/visibility.h
data_sources = \
	data/access.h data/bounces.c data/bounces.h data/data.c data/data.h \
	data/data_objects.c data/data_objects.h data/findings.c data/findings.h \
	data/lines.c data/lines.h data/miss_kinds.c data/miss_kinds.h data/order.c data/order.h \
	data/places.c data/places.h data/range_map.c data/range_map.h data/scopes.c data/scopes.h \
	data/tallies.c data/tallies.h data/variables.c data/variables.h

# Valgrind's launcher wants its preload beside the tool, and the recorder wants `vgt` there.
all-local:
	@ln -sf $(VALGRIND_TOOL_FOLDER)/$(preload) $(preload)
	@ln -sf ../viewer-cli/vgt vgt
CLEANFILES = $(preload) vgt

install-exec-hook:
	ln -sf "$(VALGRIND_TOOL_FOLDER)/$(preload)" "$(DESTDIR)$(pkglibexecdir)/$(preload)"
	ln -sfr "$(DESTDIR)$(bindir)/vgt" "$(DESTDIR)$(pkglibexecdir)/vgt"
if VALGRIND_LINK
	@folder="$(DESTDIR)$(VALGRIND_TOOL_FOLDER)"; \
	if $(MKDIR_P) "$$folder" 2>/dev/null && test -w "$$folder"; then \
		ln -sfv "$(pkglibexecdir)/$(tool)" "$$folder/$(tool)"; \
	else \
		echo "$$folder is not writable: record with 'vgt record', not 'valgrind --tool'"; \
	fi
endif

uninstall-hook:
	rm -f "$(DESTDIR)$(pkglibexecdir)/$(preload)" "$(DESTDIR)$(pkglibexecdir)/vgt"
	link="$(DESTDIR)$(VALGRIND_TOOL_FOLDER)/$(tool)"; \
	if test "$$(readlink "$$link")" = "$(pkglibexecdir)/$(tool)"; then rm -f "$$link"; fi
