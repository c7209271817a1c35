# SPDX-License-Identifier: GPL-2.0
#
# The entry point for people. The kernel's build system reads Kbuild instead.

.DEFAULT_GOAL := tool

include scripts/make/common.mk
include scripts/make/tool.mk
include scripts/make/unit.mk
include scripts/make/exports.mk
include scripts/make/runtimes.mk
include scripts/make/guest.mk
include scripts/make/adb.mk
include scripts/make/bench.mk
include scripts/make/bench-start.mk
include scripts/make/dts.mk
include scripts/make/fuzz.mk
include scripts/make/reader.mk
include scripts/make/install.mk
include scripts/make/lint.mk
include scripts/make/ci.mk

define HELP
make demo [CMD='...']     record a cold start in a QEMU guest and leave its flame graph
make tool [ARCH=...]      build/ARCH/pagetrail, static, for x86_64, arm64 or arm
make reader OS=...        report, diff and adb in one file, for windows or macos
make module KDIR=...      pagetrail.ko for that kernel
make check-symbols KDIR=... LIST=...
                          compare the module's imports with a symbol list
make install              the tool, its manual page and completion (DESTDIR, PREFIX)
make install-module       the module, for the running kernel or KDIR
make dts                  the flight recorder's overlays, in build/dts
make deb, make dist       Debian packages, tarballs and the readers, in build/dist
make test [LANE=...] [TESTS=...]
                          the unit tests, and the kselftests in a guest
make test-matrix          the same on every lane
make test-adb             'pagetrail adb', with Debian's adb and adbd in a guest
make stress [LANE=...]    the kernel under abuse, at full size, on the debug lane
make guest [SCRIPT=...]   a script or a shell in a guest
make bench [PARTS=...]    the cost, beside that of perf and bpftrace
make bench-start          cold starts on a slow disk, with and without prefetch
make walkthrough          the commands of docs/walkthrough.md, on that disk
make fuzz [TARGETS=...] [MINUTES=10]
                          libFuzzer on each parser
make lint

Lanes: $(LANES)
docs/install.md and docs/contributing.md have the rest.
endef

.PHONY: help clean
help:
	@:$(info $(HELP))

clean:
	rm -rf $(BUILD)
