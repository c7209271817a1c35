# SPDX-License-Identifier: GPL-2.0

# A 64-bit guest has no C library of 32 bits, so heap-32 brings its own, and its loader.
CC_32 := $(if $(filter arm,$(ARCH)),$(CC),$(or $(CC_COMPAT),$(CC_I386)))
LOADER_32 := $(if $(filter x86_64,$(ARCH)),ld-linux.so.2,ld-linux-armhf.so.3)
WORKLOADS += heap $(if $(CC_32),heap-32 ld-32.so libc-32.so)

$(OUTPUT)/heap: workloads/heap.c
	$(CC) $(WORKLOAD_FLAGS) -fno-builtin $< -o $@

$(OUTPUT)/heap-32: workloads/heap.c
	$(CC_32) $(WORKLOAD_FLAGS) -fno-builtin -static-libgcc $(if $(filter x86_64,$(ARCH)),,-mthumb) $< -o $@

$(OUTPUT)/ld-32.so:
	install $$($(CC_32) -print-file-name=$(LOADER_32)) $@

$(OUTPUT)/libc-32.so:
	install $$($(CC_32) -print-file-name=libc.so.6) $@
