# SPDX-License-Identifier: GPL-2.0
#
# The library that 'record --heap' preloads. A tool carries it for its own ABI and,
# if that has 64 bits, for the 32-bit programs of the same machine.

PRELOAD_FOLDER := user/source/heap/preload
PRELOAD_SOURCES := $(wildcard $(PRELOAD_FOLDER)/*.c)
PRELOAD_CFLAGS := -std=gnu11 -Iuser -Wall -Wextra -O2 -ffreestanding -fPIC -fvisibility=hidden \
	-fno-stack-protector -fno-plt -funwind-tables
# It names no C library, so that it suits them all, and loads with pages of up to 64 KiB.
PRELOAD_LDFLAGS := -shared -nostdlib -Wl,-z,now,-z,norelro,-z,noseparate-code,-z,max-page-size=65536 \
	-Wl,--hash-style=both,--build-id,--discard-locals,-soname,libpagetrail-heap.so

# With CC_COMPAT= left empty, a 64-bit tool does without the 32-bit library.
PRELOAD_CC_x86_64_64 = $(CC_x86_64)
PRELOAD_CC_x86_64_32 = $(if $(filter undefined,$(origin CC_COMPAT)), \
	$(CC_x86_64) -m32 -idirafter /usr/include/x86_64-linux-gnu,$(CC_COMPAT))
PRELOAD_CC_arm64_64 = $(CC_arm64) -mno-outline-atomics
PRELOAD_CC_arm64_32 = $(if $(filter undefined,$(origin CC_COMPAT)),$(CC_arm),$(CC_COMPAT))
PRELOAD_CC_arm_32 = $(CC_arm)

preloads = $(foreach bits,32 64,$(if $(strip $(PRELOAD_CC_$(1)_$(bits))),$(BUILD)/$(1)/heap$(bits).so))

.PHONY: compat-compiler
compat-compiler:
	$(if $(filter undefined,$(origin CC_COMPAT)),$(call require,gcc-arm-linux-gnueabihf libc6-dev-armhf-cross))

$(BUILD)/arm64/heap32.so: | compat-compiler

# $(call preload_rules,ARCH,FOLDERS THAT ITS TOOL IS COMPILED IN)
define preload_rules
$(BUILD)/$(1)/heap%.so: $(wildcard $(PRELOAD_FOLDER)/*) user/recording/record.h | toolchain-$(1)
	$$(call step,CC)
	$$(Q)$$(PRELOAD_CC_$(1)_$$*) $(PRELOAD_CFLAGS) $(PRELOAD_LDFLAGS) $(PRELOAD_SOURCES) \
		$(PRELOAD_FOLDER)/entry.S -o $$@

$(2:%=%/user/source/heap/libraries.o): $(call preloads,$(1))
$(2:%=%/user/source/heap/libraries.o): private TOOL_CFLAGS += \
	$(foreach file,$(call preloads,$(1)),-DPRELOAD_$(patsubst heap%.so,%,$(notdir $(file)))='"$(file)"')
endef

$(foreach arch,$(ARCHES),$(eval $(call preload_rules,$(arch),$(BUILD)/$(arch) \
	$(if $(filter $(arch),$(HOST_ARCH)),$(BUILD)/unit $(BUILD)/fuzz))))
