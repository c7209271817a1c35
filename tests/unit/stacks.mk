# SPDX-License-Identifier: GPL-2.0
#
# Programs of every ABI for the unwinder's tests. A "bare" one has neither unwind
# tables nor symbols.

STACKS := $(FIXTURES)/stacks
STACKS_BARE := -fno-unwind-tables -fno-asynchronous-unwind-tables -s
STACKS_THUMB = arm-linux-gnueabihf-gcc -mthumb

STACKS_CC_x86_64 = x86_64-linux-gnu-gcc
STACKS_CC_x86_64-bare = $(STACKS_CC_x86_64) $(STACKS_BARE) -fno-omit-frame-pointer
STACKS_CC_x86_64-lld = $(STACKS_CC_x86_64) -g -fuse-ld=lld
STACKS_CC_x86_64-debug = $(STACKS_CC_x86_64) -g
STACKS_CC_x86_64-dwarf4 = $(STACKS_CC_x86_64) -gdwarf-4
STACKS_CC_x86_64-static = $(STACKS_CC_x86_64) -static
STACKS_CC_i386 = i686-linux-gnu-gcc
STACKS_CC_arm64 = aarch64-linux-gnu-gcc
STACKS_CC_arm64-bare = $(STACKS_CC_arm64) $(STACKS_BARE)
STACKS_CC_arm64-signed = $(STACKS_CC_arm64) -mbranch-protection=pac-ret
STACKS_CC_thumb = $(STACKS_THUMB) -funwind-tables
STACKS_CC_thumb-static = $(STACKS_CC_thumb) -static
STACKS_CC_thumb-debug = $(STACKS_THUMB) -g -gz
STACKS_CC_thumb-bare = $(STACKS_THUMB) $(STACKS_BARE)
STACKS_CC_arm = arm-linux-gnueabihf-gcc -marm -funwind-tables
STACKS_CC_arm-bare = arm-linux-gnueabihf-gcc -marm $(STACKS_BARE)

$(STACKS)/shapes-%: tests/unit/stacks/shapes.c
	$(call step,CC)
	$(Q)$(STACKS_CC_$*) -O2 -fPIE -pie $< -o $@

$(STACKS)/chain-%: tests/unit/stacks/chain.c
	$(call step,CC)
	$(Q)$(STACKS_CC_$*) -O2 -pthread -Wl,--build-id $< -o $@

$(STACKS)/inlines-%: tests/unit/stacks/inlines.c
	$(call step,CC)
	$(Q)$(STACKS_CC_$*) -O2 -fPIE -pie $< -o $@

$(STACKS)/gopher: tests/kselftest/workloads/gopher.go
	$(call step,GO)
	$(Q)CGO_ENABLED=0 go build -ldflags='-s -w' -o $@ $<

UNIT_FIXTURES += $(STACKS)/gopher $(addprefix $(STACKS)/inlines-,x86_64-debug x86_64-dwarf4 thumb-debug)
UNIT_FIXTURES += $(addprefix $(STACKS)/shapes-,x86_64 x86_64-bare i386 arm64 arm64-bare \
	thumb thumb-bare arm-bare)
UNIT_FIXTURES += $(addprefix $(STACKS)/chain-,x86_64 x86_64-lld x86_64-static i386 arm64 \
	arm64-signed thumb thumb-static thumb-debug thumb-bare arm)

UNIT_PACKAGES += qemu-user dwz golang-go lld zip xz-utils gcc-i686-linux-gnu libc6-dev-i386-cross \
	gcc-arm-linux-gnueabihf libc6-dev-armhf-cross
ifeq ($(HOST_ARCH),arm64)
UNIT_PACKAGES += gcc-x86-64-linux-gnu libc6-dev-amd64-cross
else
UNIT_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross
endif
