# SPDX-License-Identifier: GPL-2.0
#
# The benchmark; docs/performance.md has its method. PARTS= measures only some
# parts again, and the table keeps the others' earlier figures.

BENCH := $(BUILD)/bench$(if $(filter arm64,$(LANE)),-arm64)
BENCH_PROGRAMS := $(BENCH)/programs
UNCOUNTED_PARTS := growth heap handheld
BENCH_PARTS := pagetrail longer worst latency bystander all no_module bpftrace perf \
	$(if $(filter x86_64,$(LANE)),$(UNCOUNTED_PARTS))
PARTS := $(BENCH_PARTS)
COUNTED_PARTS := $(filter-out $(UNCOUNTED_PARTS),$(PARTS))

ifneq ($(filter bench,$(MAKECMDGOALS)),)
ifeq ($(filter x86_64-x86_64 x86_64-arm64,$(HOST_ARCH)-$(LANE)),)
$(error the benchmark runs on an x86_64 machine, with LANE=x86_64 or LANE=arm64)
endif
ifneq ($(filter-out $(BENCH_PARTS),$(PARTS)),)
$(error PARTS=$(PARTS) is not among: $(BENCH_PARTS))
endif
endif

# Frame pointers, because bpftrace has no other way up a stack.
$(BENCH_PROGRAMS)/workload $(BENCH_PROGRAMS)/stopwatch: $(BENCH_PROGRAMS)/%: tests/bench/%.c | toolchain-$(LANE_ARCH)
	$(call step,CC)
	$(Q)$(CC_$(LANE_ARCH)) $(TOOL_CFLAGS) -O2 -fno-omit-frame-pointer -static $< -o $@

$(BENCH_PROGRAMS)/threaded.mjs: tests/bench/threaded.js
	$(call step,COPY)
	$(Q)cp $< $@

$(BENCH)/generate: $(patsubst %.c,$(BUILD)/x86_64/%.o,tests/bench/generate.c \
		$(filter user/base/% user/recording/%,$(TOOL_SOURCES)))
	$(call step,LD)
	$(Q)$(COMPILE_x86_64) -static $^ $(TOOL_LIBS) -o $@

.PHONY: bench
bench: $(if $(COUNTED_PARTS),$(GUEST_FILES) $(addprefix $(BENCH_PROGRAMS)/,workload stopwatch threaded.mjs)) \
		$(if $(filter growth heap,$(PARTS)),$(BENCH)/generate $(BUILD)/x86_64/pagetrail $(HEAP)/glibc)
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
	$(Q)awk -v arch=$(LANE_ARCH) -v measured='$(PARTS)' -f tests/bench/table.awk $(BENCH)/*.figures
