# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder's overlays, and the test that resets a guest.

OVERLAYS := $(patsubst %.dtso,$(BUILD)/%.dtbo,$(wildcard dts/*.dtso))

.PHONY: dts dts-packages test-flight test-flight-lane
dts: $(OVERLAYS)

dts-packages:
	$(call require,device-tree-compiler)

# An overlay repeats its target's cell sizes, so that dtc can check its addresses.
$(BUILD)/%.dtbo: %.dtso | dts-packages
	$(call step,DTC)
	$(Q)dtc -Wno-avoid_unnecessary_addr_size -I dts -O dtb -o $@ $<

FLIGHT_RESULTS := $(BUILD)/flight.tap
FLIGHT_OVERLAYS := $(BUILD)/dts/qemu-virt.dtbo $(BUILD)/tests/flight/neighbour.dtbo

# The default lane may have no device tree.
test-flight:
	$(Q)$(MAKE) test-flight-lane LANE=$(if $(filter x86_64,$(LANE_ARCH)),armv7,$(LANE))

test-flight-lane: $(GUEST_FILES) $(OVERLAYS) $(FLIGHT_OVERLAYS)
	$(Q)tests/flight/reset $(OUT) $(FLIGHT_OVERLAYS:%=-d %) $(GUEST_OPTIONS) >$(FLIGHT_RESULTS)
	$(Q)scripts/count-results $(FLIGHT_RESULTS)
