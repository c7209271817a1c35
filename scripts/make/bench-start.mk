# SPDX-License-Identifier: GPL-2.0
#
# Cold starts on a slow disk; docs/prefetch.md has the method.

START := $(BUILD)/bench-start
STARTS := sqlite3 python3 node
DISKS := emmc sd
ROUNDS := 3

ifneq ($(filter bench-start walkthrough,$(MAKECMDGOALS)),)
ifneq ($(HOST_ARCH) $(LANE),x86_64 x86_64)
$(error the slow disk needs an x86_64 machine and its own lane: leave out ARCH, LANE and KDIR)
endif
endif

$(START)/time-start: tests/bench/start/time-start.c | toolchain-x86_64
	$(call step,CC)
	$(Q)$(CC_x86_64) $(TOOL_CFLAGS) -O2 $(STATIC_FLAGS) $< -lnl-genl-3 -lnl-3 -o $@

$(START)/disk/slow_disk.ko: $(LANE_BUILD)/make-command $(wildcard tests/bench/start/disk/*)
	$(call step,KBUILD)
	$(Q)cp $(filter-out $<,$^) $(@D)
	$(Q)env -u MAKEFLAGS bash -c "$$(cat $<) -s M=$(abspath $(@D)) modules"

START_FILES := $(START)/time-start $(START)/disk/slow_disk.ko
START_OPTIONS := $(GUEST_OPTIONS) $(foreach file,$(START_FILES),-f $(file)=/opt/start/$(notdir $(file)))

.PHONY: bench-start walkthrough
bench-start: $(GUEST_FILES) $(START_FILES)
	$(Q)rm -rf $(START)/out
	$(Q)tests/bench/start/run $(START)/out tests/bench/start/measure $(START_OPTIONS) \
		-e 'START_PROGRAMS=$(STARTS)' -e 'START_DISKS=$(DISKS)' -e START_ROUNDS=$(ROUNDS)
	$(Q)awk -f tests/bench/start/table.awk $(START)/out/figures

walkthrough: $(GUEST_FILES) $(START_FILES)
	$(Q)tests/bench/start/run $(START)/walkthrough tests/bench/start/walkthrough $(START_OPTIONS)
