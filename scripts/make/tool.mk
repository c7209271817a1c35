# SPDX-License-Identifier: GPL-2.0
#
# The pagetrail tool.

ARCH ?= $(HOST_ARCH)
CFLAGS ?= -O2 -g

TOOL_SOURCES := $(wildcard user/*.c user/*/*.c)
TOOL_CFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iuser -Imodule -Wall -Wextra
TOOL_LIBS := -ldw -lelf -lzstd -lz -llzma -lbz2 -liberty -ljansson
TOOL_LIBRARY_PACKAGES := libdw-dev libelf-dev libzstd-dev zlib1g-dev liblzma-dev libbz2-dev \
	libiberty-dev libjansson-dev

# The compiler's dependency files do not list what the assembler embeds.
PAGE_ASSETS := $(wildcard user/report/page/*)
PAGE_EMBEDDERS := $(shell grep -l 'user/report/page/' $(TOOL_SOURCES) /dev/null)

# $(call compile_rules,FOLDER,COMPILER AND FLAGS,ORDER-ONLY PREREQUISITES)
define compile_rules
$(1)/%.o: %.c | $(3)
	$$(call step,CC)
	$$(Q)$(2) $$(TOOL_CFLAGS) $$(CPPFLAGS) -MMD -MP -c $$< -o $$@

$(PAGE_EMBEDDERS:%.c=$(1)/%.o): $(PAGE_ASSETS)
-include $(wildcard $(1)/*/*.d $(1)/*/*/*.d)
endef

.PHONY: tool tool-packages
tool: $(BUILD)/$(ARCH)/pagetrail

tool-packages:
	$(call require,gcc libc6-dev $(TOOL_LIBRARY_PACKAGES))

$(eval $(call compile_rules,$(BUILD)/$(ARCH),$$(CC) $$(CFLAGS) -ffunction-sections -fdata-sections,tool-packages))

$(BUILD)/$(ARCH)/pagetrail: $(TOOL_SOURCES:%.c=$(BUILD)/$(ARCH)/%.o)
	$(call step,LD)
	$(Q)$(CC) -static -Wl,--gc-sections $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
