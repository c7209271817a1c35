# SPDX-License-Identifier: GPL-2.0
#
# The test of 'pagetrail adb'.

.PHONY: test-adb
test-adb: $(GUEST_FILES)
	$(Q)tests/adb/run $(OUT) $(GUEST_OPTIONS) >$(BUILD)/adb.tap
	$(Q)scripts/count-results $(BUILD)/adb.tap
