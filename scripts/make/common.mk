# SPDX-License-Identifier: GPL-2.0
#
# Settings and helpers that every fragment uses.

BUILD := build
VERSION := $(shell sed -n 's/^.define PAGETRAIL_VERSION[^"]*"\(.*\)"/\1/p' user/version.h)
ARCHES := x86_64 arm64 arm
HOST_ARCH := $(patsubst armv%,arm,$(patsubst aarch64,arm64,$(shell uname -m)))

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
# A -j on the command line takes precedence.
MAKEFLAGS += -j$(shell nproc)
endif

# Our variables mean something else to the makefiles that we call.
MAKEOVERRIDES :=

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: FORCE

# V=1 shows the commands instead of one line for each.
Q := $(if $(filter 1,$(V)),,@)

# $(call step,VERB): announce the target and make its folder.
step = @$(if $(Q),printf '  %-7s %s\n' '$(1)' '$@';) mkdir -p $(@D)

# $(call require,PACKAGES): install those that are missing.
require = $(Q)scripts/require-packages $(1)
