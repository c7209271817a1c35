# SPDX-License-Identifier: GPL-2.0
#
# Everything that needs a kernel: the module, the kselftests and the guests.

ifneq ($(filter install-module,$(MAKECMDGOALS)),)
export KDIR ?= /lib/modules/$(shell uname -r)/build
endif

HOST_LANE := $(HOST_ARCH:arm=armv7)
LANE_ORIGIN := $(origin LANE)
LANE ?= $(if $(KDIR),custom,$(ARCH:arm=armv7))
LANES := $(sort $(basename $(notdir $(wildcard tests/qemu/lanes/*.lane))))
export LANE

LANE_ARCH := $(shell LANE='$(LANE)' KDIR='$(KDIR)' tests/qemu/kernel arch)
ifeq ($(LANE_ARCH),)
$(error cannot use this kernel)
endif
LANE_BUILD := $(BUILD)/lanes/$(LANE)
# Not "?=": Android's build environment exports an OUT of its own.
OUT := $(LANE_BUILD)/out

# The module

MODULE_SOURCES := Kbuild $(shell find module -path module/compat/features -prune -o \
	-type f ! -name '*.o' ! -name '.*' -print)
LANE_MODULE := $(LANE_BUILD)/module/pagetrail.ko

$(LANE_BUILD)/make-command: FORCE
	$(Q)tests/qemu/kernel record $@

$(LANE_MODULE): $(LANE_BUILD)/make-command $(MODULE_SOURCES) $(if $(KDIR),FORCE)
	$(call step,KBUILD)
	$(Q)scripts/build-module $(@D) $<

.PHONY: module check-symbols
module: $(LANE_MODULE)
	@echo '$< is for $(or $(KDIR),the kernel of lane $(LANE); KDIR= names another).'

check-symbols: $(or $(MODULE),$(LANE_MODULE))
	$(if $(LIST),,$(error LIST= must name the kernel's symbol lists or its Module.symvers))
	$(Q)scripts/check-symbols $< $(LIST)

# The kselftests

KERNEL_SCRIPTS := $(BUILD)/kernel-scripts
KSELFTEST_INCLUDE := $(abspath $(KERNEL_SCRIPTS))/tools/testing/selftests

.PHONY: kernel-scripts kselftest $(ARCHES:%=kselftest-%)
kernel-scripts:
	$(Q)scripts/kernel-scripts $(KERNEL_SCRIPTS)

kselftest: kselftest-$(ARCH)
	@echo 'Copy $(BUILD)/$(ARCH)/kselftest to the board and run run_kselftest.sh there.'

.PHONY: toolchain-i386
toolchain-i386:
	$(call require,gcc-i686-linux-gnu libc6-dev-i386-cross)

# For their 32-bit tasks.
kselftest-x86_64: toolchain-i386
kselftest-arm64: toolchain-arm
$(ARCHES:%=kselftest-%): kselftest-%: toolchain-% kernel-scripts
	$(call require,lld)
	$(Q)command -v go >/dev/null || scripts/require-packages golang-go
	$(Q)mkdir -p $(BUILD)/$*/kselftest $(BUILD)/$*/kselftest-objects
	$(Q)$(MAKE) $(if $(Q),-s) -C tests/kselftest install ARCH=$* CC='$(CC_$*)' \
		$(if $(filter arm64,$*),CC_COMPAT='$(CC_arm)') KSELFTEST_INCLUDE=$(KSELFTEST_INCLUDE) \
		OUTPUT=$(abspath $(BUILD)/$*/kselftest-objects) \
		INSTALL_PATH=$(abspath $(BUILD)/$*/kselftest)
	$(Q)cp -Ru $(addprefix $(KSELFTEST_INCLUDE)/,run_kselftest.sh kselftest) $(BUILD)/$*/kselftest

# The guests

DEMO := $(BUILD)/demo

$(DEMO)/demo.db: tests/qemu/demo/create.sql
	$(call require,sqlite3)
	$(call step,SQL)
	$(Q)rm -f $@ && sqlite3 -bail -init /dev/null $@ <$< >/dev/null

COMPAT_TOOL := $(if $(filter arm64,$(LANE_ARCH)),$(BUILD)/arm/pagetrail)
GUEST_FILES := $(BUILD)/$(LANE_ARCH)/pagetrail $(COMPAT_TOOL) $(LANE_MODULE) $(DEMO)/demo.db
GUEST_OPTIONS := -f $(BUILD)/$(LANE_ARCH)/pagetrail=/usr/local/bin/pagetrail \
	-f $(LANE_MODULE)=/opt/pagetrail.ko -e PAGETRAIL_MODULE=/opt/pagetrail.ko \
	-f $(DEMO)/demo.db=/demo/demo.db -f tests/qemu/demo/query.sql=/demo/query.sql \
	-e PAGETRAIL_DEMO=/demo \
	$(COMPAT_TOOL:%=-f %=/opt/compat/pagetrail -e PAGETRAIL_COMPAT=/opt/compat/pagetrail) \
	$(if $(STRESS),-e PAGETRAIL_STRESS=yes) $(SEED:%=-e PAGETRAIL_SEED=%) \
	$(FILES:%=-c %) $(PROGRAMS:%=-p %)

.PHONY: guest demo stress test test-matrix test-system
guest: $(GUEST_FILES) $(SCRIPT)
	$(Q)tests/qemu/boot $(GUEST_OPTIONS) $(OUT) $(SCRIPT)

# The command reaches the guest as it was typed, dollar signs included.
unexport CMD
demo: export DEMO_COMMAND := $(value CMD)
demo: $(GUEST_FILES)
	$(Q)tests/qemu/demo/run $(DEMO) $(GUEST_OPTIONS)

# The unit tests do not depend on the kernel, so only one lane runs them.
WITH_UNIT := $(and $(filter $(HOST_LANE),$(LANE)),$(UNIT_PROGRAMS))
LANE_RESULTS := $(LANE_BUILD)/results.tap
# Android's symbol lists are not ours to ship.
export GKI_SYMBOLS ?= ../shared/gki-symbols

# For a large program, one lane is enough.
TEST_PACKAGES_x86_64 := linux-perf
TEST_PACKAGES_x86_64-6.12 := nginx nodejs
test: export PACKAGES += $(TEST_PACKAGES_$(LANE))
test: $(if $(WITH_UNIT),unit-build) $(GUEST_FILES) kselftest-$(LANE_ARCH)
	$(if $(WITH_UNIT),$(Q)$(RUN_UNIT_TESTS))
	$(Q)tests/qemu/run-kselftests $(BUILD)/$(LANE_ARCH)/kselftest $(OUT) \
		'$(TESTS)' '$(if $(WITH_UNIT),$(UNIT_SELECTED))' $(GUEST_OPTIONS) >$(LANE_RESULTS)
	$(Q)tests/qemu/kernel test-symbols $(LANE_MODULE) >>$(LANE_RESULTS)
	$(Q)scripts/count-results $(if $(WITH_UNIT),$(UNIT_RESULTS)) $(LANE_RESULTS)

test-system: export PACKAGES += gcc libc6-dev make util-linux-extra
test-system: $(GUEST_FILES)
	$(Q)rm -f $(OUT)/results.tap
	$(Q)MEMORY=$(or $(MEMORY),176M) tests/qemu/boot $(GUEST_OPTIONS) -i '$(LANE_MODULE) all=1' \
		-f tests/kselftest/workloads=/mnt $(OUT) tests/system/guest
	$(Q)scripts/count-results $(OUT)/results.tap

STRESS_TESTS := abuse allocations birth interface reload robustness stress system tasks

# With less memory, running out of it takes less time.
stress:
	$(Q)MEMORY=$(or $(MEMORY),1G) TIMEOUT=$(or $(TIMEOUT),14400) $(MAKE) test STRESS=yes \
		LANE=$(if $(filter command environment,$(LANE_ORIGIN)),$(LANE),debug) \
		TESTS='$(or $(TESTS),$(STRESS_TESTS))'

test-matrix:
	$(Q)tests/qemu/run-matrix $(LANES)
