# SPDX-License-Identifier: GPL-2.0
#
# The entry point for people. The kernel's build system reads Kbuild instead.

.DEFAULT_GOAL := tool

include scripts/make/common.mk
include scripts/make/tool.mk
include scripts/make/unit.mk
include scripts/make/guest.mk
include scripts/make/lint.mk

.PHONY: clean
clean:
	rm -rf $(BUILD)
