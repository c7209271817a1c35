# SPDX-License-Identifier: GPL-2.0
#
# The exports, read by the programs that they are for.

$(UNIT)/write-samples: $(addprefix $(UNIT)/,tests/exports/write_samples.o tests/unit/samples.o \
		tests/unit/script.o libpagetrail.a)
	$(call step,LD)
	$(Q)$(SANITIZED_CC) $^ $(TOOL_LIBS) -o $@

.PHONY: test-exports
test-exports: $(UNIT)/write-samples $(UNIT)/pagetrail node_modules/.package-lock.json
	$(Q)command -v chromium >/dev/null || scripts/require-packages chromium
	$(Q)command -v go >/dev/null || scripts/require-packages golang-go
	$(Q)command -v sqlite3 >/dev/null || scripts/require-packages sqlite3
	$(Q)PAGETRAIL=$(abspath $(UNIT)/pagetrail) WRITE_SAMPLES=$(abspath $<) \
		scripts/run-node-tests $(BUILD)/exports.tap tests/exports/*.test.js
	$(Q)scripts/count-results $(BUILD)/exports.tap
