# SPDX-License-Identifier: GPL-2.0
#
# The top-level Makefile calls this one: see 'make kselftest'. It passes ARCH,
# CC, OUTPUT, INSTALL_PATH, KSELFTEST_INCLUDE and, for arm64, CC_COMPAT.

COLLECTION := $(INSTALL_PATH)/pagetrail
STRIP := $(shell $(CC) -print-prog-name=strip)
COMMON_FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Wextra -pthread
# Where a cross build keeps jansson.
LIBRARIES ?= $(OUTPUT)/../libraries
TEST_FLAGS := $(COMMON_FLAGS) -I. -I../../module -isystem $(KSELFTEST_INCLUDE) \
	-isystem $(LIBRARIES)/include -L$(LIBRARIES)/lib

TESTS := $(basename $(sort $(wildcard *_test.c)))
LIST := $(INSTALL_PATH)/kselftest-list.txt
PRINT_LIST := printf 'pagetrail:%s\n' $(TESTS)
HEADERS := $(wildcard *.h lib/*.h ../../module/uapi/*.h) workloads/leaks.h workloads/pause.h
LIB_SOURCES := $(wildcard lib/*.c)

# As release builds are, but with every call in the source left on the stack.
# No -g: on ARM its .debug_frame would leave EXIDX untested.
RELEASE_FLAGS := $(COMMON_FLAGS) -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -Wl,--build-id
WORKLOAD_FLAGS := $(RELEASE_FLAGS) -funwind-tables $(if $(filter arm,$(ARCH)),-mthumb)
WORKLOAD_SOURCES := $(addprefix workloads/,main.c crashes.c files.c leaks.c stacks.c storms.c tasks.c \
	uses.c)
WORKLOAD_INPUTS := $(WORKLOAD_SOURCES) $(wildcard workloads/*.h)
CC_I386 := $(if $(filter x86_64,$(ARCH)),$(shell command -v i686-linux-gnu-gcc))
WORKLOADS := workload workload-pie workload-stripped workload-no-tables plugin-host \
	plugin-one.so plugin-two.so $(if $(filter arm64,$(ARCH)),workload-pac) \
	$(if $(CC_COMPAT),workload-compat interface-compat) $(if $(CC_I386),workload-i386)

# A fragment adds the programs of one subject to WORKLOADS, with their rules.
.DEFAULT_GOAL := all
include $(wildcard *.mk)

.PHONY: all install
.DELETE_ON_ERROR:
.SECONDARY:

all: $(addprefix $(OUTPUT)/,$(TESTS) $(WORKLOADS))

# What is up to date stays untouched, since another lane may be reading it.
install: all
	mkdir -p $(COLLECTION)/workloads
	cp -u settings $(addprefix $(OUTPUT)/,$(TESTS)) $(COLLECTION)
	cp -u $(addprefix $(OUTPUT)/,$(WORKLOADS)) $(COLLECTION)/workloads
	$(PRINT_LIST) | cmp -s - $(LIST) || $(PRINT_LIST) >$(LIST)

$(OUTPUT)/%.o: lib/%.c $(HEADERS)
	$(CC) $(TEST_FLAGS) -c $< -o $@

$(OUTPUT)/%_test: %_test.c $(LIB_SOURCES:lib/%.c=$(OUTPUT)/%.o) $(HEADERS)
	$(CC) $(TEST_FLAGS) -static -s $(filter-out %.h,$^) -ljansson -o $@

$(OUTPUT)/interface-compat: interface_test.c $(addprefix lib/,check.c files.c module.c process.c sandbox.c \
		system.c) $(HEADERS)
	$(CC_COMPAT) $(TEST_FLAGS) -static -s $(filter %.c,$^) -o $@

$(OUTPUT)/workload: $(WORKLOAD_INPUTS)
	$(CC) $(WORKLOAD_FLAGS) -static $(WORKLOAD_SOURCES) -o $@

$(OUTPUT)/workload-pie: $(WORKLOAD_INPUTS)
	$(CC) $(WORKLOAD_FLAGS) -fPIE -pie $(WORKLOAD_SOURCES) -o $@

$(OUTPUT)/workload-stripped: $(OUTPUT)/workload-pie
	$(STRIP) $< -o $@

$(OUTPUT)/workload-no-tables: $(WORKLOAD_INPUTS)
	$(CC) $(RELEASE_FLAGS) -fno-asynchronous-unwind-tables -fno-unwind-tables -static \
		$(WORKLOAD_SOURCES) -o $@

$(OUTPUT)/workload-pac: $(WORKLOAD_INPUTS)
	$(CC) $(WORKLOAD_FLAGS) -mbranch-protection=pac-ret+leaf -static $(WORKLOAD_SOURCES) -o $@

$(OUTPUT)/workload-compat: $(WORKLOAD_INPUTS)
	$(CC_COMPAT) $(WORKLOAD_FLAGS) -mthumb -static $(WORKLOAD_SOURCES) -o $@

$(OUTPUT)/workload-i386: $(WORKLOAD_INPUTS)
	$(CC_I386) $(WORKLOAD_FLAGS) -static $(WORKLOAD_SOURCES) -o $@

$(OUTPUT)/plugin-host: workloads/plugin-host.c
	$(CC) $(WORKLOAD_FLAGS) $< -ldl -o $@

$(OUTPUT)/plugin-%.so: workloads/plugin.c workloads/workload.h
	$(CC) $(WORKLOAD_FLAGS) -DPLUGIN_FUNCTION=plugin_$* -fPIC -shared $< -o $@
