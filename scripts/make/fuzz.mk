# SPDX-License-Identifier: GPL-2.0
#
# A libFuzzer run of each parser. The corpus grows in $(FUZZ), from one run to the next.

FUZZ := $(BUILD)/fuzz
FUZZ_CC := clang -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
TARGETS := $(notdir $(wildcard tests/fuzz/inputs/*))
MINUTES := 10
FUZZ_SECONDS = $$((60 * $(MINUTES)))

.PHONY: fuzz fuzz-packages
fuzz: $(TARGETS:%=fuzz-%)

fuzz-packages: toolchain-$(HOST_ARCH)
	$(call require,clang libclang-rt-dev)

$(eval $(call compile_rules,$(FUZZ),$(FUZZ_CC) -fsanitize=fuzzer-no-link,fuzz-packages))

$(FUZZ)/fuzzer: $(patsubst %.c,$(FUZZ)/%.o,$(wildcard tests/fuzz/*.c) \
		$(filter-out user/main.c,$(TOOL_SOURCES)))
	$(call step,LD)
	$(Q)$(FUZZ_CC) -fsanitize=fuzzer $^ $(TOOL_LIBS) -o $@

fuzz-%: $(FUZZ)/fuzzer FORCE
	$(Q)mkdir -p $(FUZZ)/corpus/$*
	$(Q)FUZZ_TARGET=$* $< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -close_fd_mask=2 \
		-artifact_prefix=$(FUZZ)/$*- $(FUZZ)/corpus/$* tests/fuzz/inputs/$* 2>$(FUZZ)/$*.log || \
		{ tail -n 60 $(FUZZ)/$*.log; false; }
	@echo "$*: $$(tail -n 1 $(FUZZ)/$*.log), nothing found"

$(UNIT)/fuzz_test: $(addprefix $(UNIT)/tests/fuzz/,code.o input.o targets.o)
