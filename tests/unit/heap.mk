# SPDX-License-Identifier: GPL-2.0
#
# The programs that heap_test records.

HEAP := $(FIXTURES)/heap
HEAP_FLAGS := -D_GNU_SOURCE -O2 -fomit-frame-pointer -fno-optimize-sibling-calls -fno-builtin -pthread

HEAP_CC_glibc = $(CC_$(HOST_ARCH))
HEAP_CC_static = musl-gcc -static
HEAP_CC_musl = musl-gcc
HEAP_CC_i386 = i686-linux-gnu-gcc -Wl,-rpath,/usr/i686-linux-gnu/lib \
	-Wl,--dynamic-linker,/usr/i686-linux-gnu/lib/ld-linux.so.2

$(HEAP)/plugin_%.so: tests/unit/heap/plugin.cc
	$(call step,CXX)
	$(Q)g++ -O2 -fPIC -shared -DPLUGIN_FUNCTION=plugin_$* $< -o $@

$(HEAP)/%: tests/kselftest/workloads/heap.c
	$(call step,CC)
	$(Q)$(HEAP_CC_$*) $(HEAP_FLAGS) $< -o $@

UNIT_FIXTURES += $(addprefix $(HEAP)/,glibc musl static plugin_one.so plugin_two.so \
	$(if $(filter x86_64,$(HOST_ARCH)),i386))
UNIT_PACKAGES += g++ musl-tools libjemalloc2
