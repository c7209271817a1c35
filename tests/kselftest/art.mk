# SPDX-License-Identifier: GPL-2.0

WORKLOADS += art classes.dex $(if $(CC_COMPAT)$(CC_I386),art-32)
ART_INPUTS := workloads/art.c $(wildcard workloads/*.h)

$(OUTPUT)/art: $(ART_INPUTS)
	$(CC) $(WORKLOAD_FLAGS) -static $< -o $@

$(OUTPUT)/art-32: $(ART_INPUTS)
	$(or $(CC_COMPAT),$(CC_I386)) $(WORKLOAD_FLAGS) -static $< -o $@

$(OUTPUT)/classes.dex: ../art/classes.dex
	install $< $@
