# SPDX-License-Identifier: GPL-2.0
#
# What several steps of .ci/run need. CI_LANES= names its lanes.

.PHONY: ci-build
ci-build: $(ARCHES:%=$(BUILD)/%/pagetrail) $(ARCHES:%=kselftest-%) unit-build $(DEMO)/demo.db \
	$(CI_LANES:%=ci-module-%)

ci-module-%: FORCE
	$(Q)$(MAKE) module LANE=$*
