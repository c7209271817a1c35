# SPDX-License-Identifier: GPL-2.0
#
# For binaries_test.c. Android links with lld, which lays segments out in its own way.

LLD := $(shell command -v ld.lld)
OBJCOPY := $(shell $(CC) -print-prog-name=objcopy)

WORKLOADS += loader $(if $(LLD),plugin-lld.so plugin-lld-stripped.so plugin-lld.debug)
WORKLOADS += $(if $(shell command -v go),gopher)

$(OUTPUT)/gopher: workloads/gopher.go
	GOARCH=$(ARCH:x86_64=amd64) GOARM=7 CGO_ENABLED=0 go build -ldflags='-s -w' -o $@ $<

$(OUTPUT)/loader: workloads/loader.c
	$(CC) $(WORKLOAD_FLAGS) $< -ldl -o $@

$(OUTPUT)/plugin-lld.so: workloads/plugin.c workloads/workload.h
	$(CC) $(WORKLOAD_FLAGS) -DPLUGIN_FUNCTION=plugin_lld -fPIC -c $< -o $@.o
	$(LLD) -shared --build-id --eh-frame-hdr $@.o -o $@

$(OUTPUT)/plugin-lld.debug: $(OUTPUT)/plugin-lld.so
	$(OBJCOPY) --only-keep-debug $< $@

$(OUTPUT)/plugin-lld-stripped.so: $(OUTPUT)/plugin-lld.so $(OUTPUT)/plugin-lld.debug
	$(OBJCOPY) --strip-all --add-gnu-debuglink=$(word 2,$^) $< $@
