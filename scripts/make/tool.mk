# SPDX-License-Identifier: GPL-2.0
#
# The pagetrail tool.

ARCH ?= $(HOST_ARCH)
ifeq ($(filter $(ARCH),$(ARCHES)),)
$(error ARCH=$(ARCH) is not one of: $(ARCHES))
endif
CFLAGS ?= -O2 -g

TOOL_SOURCES := $(filter-out user/reader/%,$(wildcard user/*.c user/*/*.c user/*/*/*.c))
TOOL_CFLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iuser -Imodule -Wall -Wextra
# Where a native build finds libnl's headers.
TOOL_CFLAGS += -idirafter =/usr/include/libnl3 -idirafter /usr/include/libnl3
TINYCBOR := $(BUILD)/$(HOST_ARCH)/tinycbor
TOOL_LIBS = -lnl-genl-3 -lnl-3 -ldw -lelf -lzstd -lz -llzma -lbz2 -liberty -ljansson -lunistring \
	-L$(TINYCBOR)/lib -ltinycbor -lm
TOOL_LIBRARY_PACKAGES := libdw-dev libelf-dev libzstd-dev zlib1g-dev liblzma-dev libbz2-dev \
	libiberty-dev libjansson-dev libnl-3-dev libnl-genl-3-dev libunistring-dev

%/user/report/pack.o: TOOL_CFLAGS += -idirafter $(TINYCBOR)/include
%/user/report/pack.c.tidy: LINT_CFLAGS += -idirafter $(TINYCBOR)/include

PAGE_FILES := $(sort $(wildcard $(addprefix user/report/page/*.,html css js)))
TOOL_SOURCES += $(BUILD)/html_files.c

# The folder changes when a file is removed.
$(BUILD)/html_files.c: scripts/embed-page user/report/page $(PAGE_FILES)
	$(call step,EMBED)
	$(Q)$< $(PAGE_FILES) >$@

# $(call compile_rules,FOLDER,COMPILER AND FLAGS,ORDER-ONLY PREREQUISITES)
define compile_rules
$(1)/%.o: %.c | $(3)
	$$(call step,CC)
	$$(Q)$(2) $$(TOOL_CFLAGS) $$(CPPFLAGS) -MMD -MP -c $$< -o $$@

-include $(wildcard $(1)/*/*.d $(1)/*/*/*.d $(1)/*/*/*/*.d)
endef

CC_x86_64 := x86_64-linux-gnu-gcc
CC_arm64 := aarch64-linux-gnu-gcc
CC_arm := arm-linux-gnueabihf-gcc
CC_$(HOST_ARCH) := gcc

# Debian's cross compilers get their libraries from the cache. A compiler that
# the user names brings its own.
CROSS_ARCHES := $(filter-out $(HOST_ARCH),$(ARCHES))
ifneq ($(origin CC),default)
CC_$(ARCH) := $(CC)
CROSS_ARCHES := $(filter-out $(ARCH),$(CROSS_ARCHES))
endif

.PHONY: tool $(ARCHES:%=toolchain-%)
toolchain-$(HOST_ARCH):
	$(call require,gcc libc6-dev $(TOOL_LIBRARY_PACKAGES))
	$(Q)scripts/fetch-tinycbor $(HOST_ARCH) $(BUILD)/$(HOST_ARCH)/tinycbor

$(CROSS_ARCHES:%=toolchain-%): toolchain-%:
	$(Q)scripts/cross-libraries $* $(BUILD)/$*/libraries $(TOOL_LIBRARY_PACKAGES)
	$(Q)scripts/fetch-tinycbor $* $(BUILD)/$*/tinycbor

library_flags = $(if $(filter $(1),$(CROSS_ARCHES)), \
	-isystem $(BUILD)/$(1)/libraries/include -isystem $(BUILD)/$(1)/libraries/include/libnl3 \
	-L$(BUILD)/$(1)/libraries/lib)

# The libraries refer to these, and we never reach them: libnl to the resolver, which a
# static program cannot have, and libdw to its disassemblers.
UNREACHED := getaddrinfo freeaddrinfo getnameinfo gai_strerror getprotobyname getprotobynumber \
	i386_disasm x86_64_disasm riscv_disasm bpf_disasm
# glob() looks a user up only for GLOB_TILDE.
UNREACHED += __getpwnam_r __getlogin_r
# zstd takes these methods only above level 3, or for a dictionary.
UNREACHED += $(foreach method,greedy lazy lazy2,$(foreach kind,$(method) $(addprefix $(method)_, \
	extDict dictMatchState dedicatedDictSearch),ZSTD_compressBlock_$(kind) ZSTD_compressBlock_$(kind)_row)) \
	$(foreach method,btlazy2 btopt btultra,$(addprefix ZSTD_compressBlock_,$(method) \
		$(method)_extDict $(method)_dictMatchState)) \
	$(addprefix ZSTD_,compressBlock_btultra2 dedicatedDictSearch_lazy_loadDictionary \
		insertAndFindFirstIndex row_update updateTree)
STATIC_FLAGS := -static $(foreach name,$(UNREACHED),-Xlinker --defsym=$(name)=abort)

include scripts/make/layout.mk

# $(call tool_rules,ARCH)
define tool_rules
COMPILE_$(1) = $$(CC_$(1)) $(strip $(call library_flags,$(1))) $$(CFLAGS)
$(call compile_rules,$(BUILD)/$(1),$$(COMPILE_$(1)) -ffunction-sections -fdata-sections,toolchain-$(1))

$(BUILD)/$(1)/%: TINYCBOR := $(BUILD)/$(1)/tinycbor
$(BUILD)/$(1)/pagetrail: LINK_FLAGS := $(STATIC_FLAGS) -s -Wl,-T,$(BUILD)/layout.ld
$(BUILD)/$(1)/pagetrail: $(BUILD)/layout.ld
$(BUILD)/$(1)/pagetrail-unstripped: LINK_FLAGS := $(STATIC_FLAGS)
$(BUILD)/$(1)/pagetrail-dynamic: LINK_FLAGS := -s -Wl,--as-needed
$(addprefix $(BUILD)/$(1)/pagetrail,-unstripped -dynamic) $(BUILD)/$(1)/pagetrail: \
		$(TOOL_SOURCES:%.c=$(BUILD)/$(1)/%.o)
	$$(call step,LD)
	$$(Q)$$(COMPILE_$(1)) $$(LINK_FLAGS) -Wl,--gc-sections $$(LDFLAGS) $$(filter %.o,$$^) \
		$$(TOOL_LIBS) -o $$@
endef

$(foreach arch,$(ARCHES),$(eval $(call tool_rules,$(arch))))
include scripts/make/preload.mk

LINK ?= static
TOOL_static := $(BUILD)/$(ARCH)/pagetrail
TOOL_dynamic := $(BUILD)/$(ARCH)/pagetrail-dynamic
TOOL := $(or $(TOOL_$(LINK)),$(error LINK=$(LINK) is neither static nor dynamic))

tool: $(TOOL)
