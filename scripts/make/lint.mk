# SPDX-License-Identifier: GPL-2.0
#
# Each check leaves a stamp for each file, so a second run looks only at what
# has changed. ONLY= narrows the per-file checks to paths with those prefixes.

LINT := $(BUILD)/lint
stamps = $(patsubst %,$(LINT)/%.$(1),$(filter $(if $(ONLY),$(addsuffix %,$(ONLY)),%),$(2)))

.PHONY: lint lint-includes lint-module lint-tool lint-shell lint-js lint-packages lint-prerequisites test-page
lint: lint-includes lint-module lint-tool lint-shell lint-js

lint-includes:
	$(Q)scripts/check-includes

lint-packages:
	$(call require,clang-tidy perl shellcheck sparse)

# What lint shares with the tests.
lint-prerequisites: lint-packages unit-packages kernel-scripts $(LANE_BUILD)/make-command \
	node_modules/.package-lock.json $(TOOL_SOURCES)

lint-module: $(call stamps,checkpatch,$(filter %.c %.h,$(MODULE_SOURCES) $(wildcard tests/bench/start/disk/*))) \
	$(LINT)/$(LANE)/pagetrail.ko

# Calling what only old kernels have is the job of these files.
$(LINT)/module/compat/%.checkpatch: CHECKPATCH_FLAGS := --ignore DEPRECATED_API

$(LINT)/%.checkpatch: % .checkpatch.conf | lint-packages kernel-scripts
	$(call step,CHECK)
	$(Q)perl $(KERNEL_SCRIPTS)/scripts/checkpatch.pl $(CHECKPATCH_FLAGS) --file $<
	@touch $@

$(LINT)/$(LANE)/pagetrail.ko: $(LANE_BUILD)/make-command $(MODULE_SOURCES) | lint-packages
	$(call step,SPARSE)
	$(Q)scripts/build-module $(@D) $< W=1 C=1 KCFLAGS=-Werror CF=-Wsparse-error

# Those for Windows need its headers, and the slow disk those of a kernel.
LINT_SOURCES := $(filter-out user/reader/windows/% tests/bench/start/disk/%, \
	$(sort $(shell find docs tests user -name '*.c')))
LINT_CFLAGS := $(TOOL_CFLAGS) -Itests/kselftest -isystem $(KSELFTEST_INCLUDE:$(CURDIR)/%=%)

$(LINT)/docs/%.tidy: LINT_CFLAGS += -Imodule/uapi

lint-tool: $(call stamps,tidy,$(LINT_SOURCES))

# Some of GCC's warnings come only from its optimizer.
$(LINT)/%.tidy: % .clang-tidy | lint-packages unit-packages kernel-scripts
	$(call step,TIDY)
	$(Q)$(CC_$(HOST_ARCH)) $(LINT_CFLAGS) -O2 -Werror -MD -MP -MT $@ -MF $@.d -c $< -o $@.o
	$(Q)scripts/tidy $< $@.d $(LINT_CFLAGS)
	@touch $@

-include $(wildcard $(LINT_SOURCES:%=$(LINT)/%.tidy.d))

SHELL_SCRIPTS := $(shell grep -rlE '^.!/bin/(ba|busybox )?sh' $(wildcard .ci packaging scripts tests)) \
	$(wildcard packaging/*.bash)
# These are checked through the scripts that source them and set their variables.
SHELL_LIBRARIES := $(wildcard scripts/lib/*.sh tests/*/*.sh tests/*/*/*.sh)

$(LINT)/shellcheck: $(SHELL_SCRIPTS) $(SHELL_LIBRARIES) .shellcheckrc | lint-packages
	$(call step,CHECK)
	$(Q)shellcheck --check-sourced $(SHELL_SCRIPTS)
	@touch $@

lint-shell: $(LINT)/shellcheck

# Node comes from many places besides Debian's package.
node_modules/.package-lock.json: package.json package-lock.json
	$(Q)command -v npm >/dev/null || scripts/require-packages nodejs npm
	$(Q)npm ci --no-audit --no-fund --loglevel=error

lint-js: node_modules/.package-lock.json
	$(Q)npm run --silent lint

test-page: node_modules/.package-lock.json $(BUILD)/$(HOST_ARCH)/pagetrail
	$(Q)command -v chromium >/dev/null || scripts/require-packages chromium
	$(Q)PAGETRAIL=$(abspath $(BUILD)/$(HOST_ARCH)/pagetrail) \
		scripts/run-node-tests $(BUILD)/page.tap tests/browser/all.js
	$(Q)scripts/count-results $(BUILD)/page.tap
