# SPDX-License-Identifier: GPL-2.0
#
# The benchmark; docs/performance.md has its method. PARTS= measures only some
# parts again, and the table keeps the others' earlier figures.

BENCH := $(BUILD)/bench
BENCH_PROGRAMS := $(BENCH)/programs
BENCH_PARTS := pagetrail longer worst bystander all no_module bpftrace perf growth heap handheld
PARTS := $(BENCH_PARTS)
COUNTED_PARTS := $(filter-out growth heap handheld,$(PARTS))

ifneq ($(filter bench,$(MAKECMDGOALS)),)
ifneq ($(HOST_ARCH) $(LANE),x86_64 x86_64)
$(error the benchmark runs on an x86_64 machine and its own lanes: leave out ARCH, LANE and KDIR)
endif
ifneq ($(filter-out $(BENCH_PARTS),$(PARTS)),)
$(error PARTS=$(PARTS) is not among: $(BENCH_PARTS))
endif
endif

# Frame pointers, because bpftrace has no other way up a stack.
$(BENCH_PROGRAMS)/workload $(BENCH_PROGRAMS)/stopwatch: $(BENCH_PROGRAMS)/%: tests/bench/%.c | toolchain-x86_64
	$(call step,CC)
	$(Q)$(CC_x86_64) $(TOOL_CFLAGS) -O2 -fno-omit-frame-pointer -static $< -o $@

$(BENCH_PROGRAMS)/threaded.mjs: tests/bench/threaded.js
	$(call step,COPY)
	$(Q)cp $< $@

$(BENCH)/generate: $(patsubst %.c,$(BUILD)/x86_64/%.o,tests/bench/generate.c \
		$(filter user/base/% user/recording/%,$(TOOL_SOURCES)))
	$(call step,LD)
	$(Q)$(COMPILE_x86_64) -static $^ $(TOOL_LIBS) -o $@

.PHONY: bench
bench: $(if $(filter-out heap,$(PARTS)),$(GUEST_FILES) $(BENCH_PROGRAMS)/workload $(BENCH_PROGRAMS)/stopwatch \
		$(BENCH_PROGRAMS)/threaded.mjs $(BENCH)/generate) $(BUILD)/x86_64/pagetrail $(HEAP)/glibc
ifneq ($(COUNTED_PARTS),)
	$(Q)tests/bench/run $(BENCH) '$(COUNTED_PARTS)' $(GUEST_OPTIONS)
endif
ifneq ($(filter growth,$(PARTS)),)
	$(Q)tests/bench/measure-growth $(BENCH) $(BUILD)/x86_64/pagetrail
endif
ifneq ($(filter heap,$(PARTS)),)
	$(Q)tests/bench/measure-heap $(BENCH) $(BUILD)/x86_64/pagetrail $(HEAP)/glibc
endif
ifneq ($(filter handheld,$(PARTS)),)
	$(Q)$(MAKE) guest LANE=handheld SCRIPT=tests/bench/measure-handheld OUT=$(BENCH)
endif
	$(Q)awk -v measured='$(PARTS)' -f tests/bench/table.awk $(BENCH)/*.figures
