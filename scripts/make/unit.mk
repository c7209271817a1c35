# SPDX-License-Identifier: GPL-2.0
#
# The host's unit tests: each tests/unit/NAME_test.c is a cmocka program.

UNIT := $(BUILD)/unit
FIXTURES := $(UNIT)/fixtures
SANITIZED_CC = $(CC_$(HOST_ARCH)) -O1 -g -fno-omit-frame-pointer \
	-fsanitize=address,undefined -fno-sanitize-recover=all

UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_HELPERS := $(patsubst %.c,$(UNIT)/%.o,$(filter-out %_test.c,$(UNIT_SOURCES)))
UNIT_NAMES := $(patsubst tests/unit/%_test.c,%,$(filter %_test.c,$(UNIT_SOURCES)))
UNIT_SELECTED := $(if $(TESTS),$(filter $(TESTS:%_test=%),$(UNIT_NAMES)),$(UNIT_NAMES))
UNIT_PROGRAMS := $(UNIT_SELECTED:%=$(UNIT)/%_test)

# These fragments add rules for files under $(FIXTURES), list the files in
# UNIT_FIXTURES, and the Debian packages that they need in UNIT_PACKAGES.
UNIT_FIXTURES :=
UNIT_PACKAGES := libcmocka-dev
include $(wildcard tests/unit/*.mk)

.PHONY: test-unit test-scripts unit-build unit-packages
unit-build: $(UNIT_PROGRAMS) $(UNIT)/pagetrail $(UNIT_FIXTURES)

unit-packages: toolchain-$(HOST_ARCH)
	$(call require,$(UNIT_PACKAGES))

$(UNIT_FIXTURES): | unit-packages

$(eval $(call compile_rules,$(UNIT),$$(SANITIZED_CC),unit-packages))

$(UNIT)/libpagetrail.a: $(patsubst %.c,$(UNIT)/%.o,$(filter-out user/main.c,$(TOOL_SOURCES)))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(UNIT)/pagetrail: $(UNIT)/user/main.o $(UNIT)/libpagetrail.a
	$(call step,LD)
	$(Q)$(SANITIZED_CC) $^ $(TOOL_LIBS) -o $@

$(UNIT)/%_test: $(UNIT)/tests/unit/%_test.o $(UNIT_HELPERS) $(UNIT)/libpagetrail.a
	$(call step,LD)
	$(Q)$(SANITIZED_CC) $(filter %.o,$^) $(filter %.a,$^) $(TOOL_LIBS) -lcmocka -o $@

UNIT_RESULTS := $(UNIT)/results.tap
RUN_UNIT_TESTS = mkdir -p $(FIXTURES) && \
	PAGETRAIL=$(abspath $(UNIT)/pagetrail) FIXTURES=$(abspath $(FIXTURES)) \
	scripts/run-unit-tests $(UNIT_RESULTS) $(UNIT_PROGRAMS)

test-unit: unit-build
	$(if $(UNIT_PROGRAMS),,$(error no unit test is named '$(TESTS)'; there are: $(UNIT_NAMES)))
	$(Q)$(RUN_UNIT_TESTS)
	$(Q)scripts/count-results $(UNIT_RESULTS)

test-scripts: toolchain-$(HOST_ARCH) lint-packages node_modules/.package-lock.json
	@mkdir -p $(BUILD)
	$(Q)tests/scripts/judges >$(BUILD)/scripts.tap
	$(Q)tests/scripts/includes >>$(BUILD)/scripts.tap
	$(Q)tests/scripts/phone-recipe >>$(BUILD)/scripts.tap
	$(Q)scripts/count-results $(BUILD)/scripts.tap
