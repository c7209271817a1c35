# SPDX-License-Identifier: GPL-2.0
#
# Stacks of real language runtimes. CI does not run these.

PYTHON ?= python3

.PHONY: test-runtimes
test-runtimes: $(BUILD)/$(HOST_ARCH)/pagetrail
	$(Q)command -v node >/dev/null || scripts/require-packages nodejs
	$(Q)command -v javac >/dev/null || scripts/require-packages default-jdk-headless
	$(Q)tests/runtimes/recipes $< $(PYTHON) >$(BUILD)/runtimes.tap
	$(Q)scripts/count-results $(BUILD)/runtimes.tap
