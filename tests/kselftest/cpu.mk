# SPDX-License-Identifier: GPL-2.0

WORKLOADS += spinner spinner-pie $(if $(CC_COMPAT)$(CC_I386),spinner-32)
SPINNER_SOURCES := $(addprefix workloads/,spinner.c files.c tasks.c)
SPINNER_INPUTS := $(SPINNER_SOURCES) $(wildcard workloads/*.h)

$(OUTPUT)/spinner: $(SPINNER_INPUTS)
	$(CC) $(WORKLOAD_FLAGS) -static $(SPINNER_SOURCES) -o $@

$(OUTPUT)/spinner-pie: $(SPINNER_INPUTS)
	$(CC) $(WORKLOAD_FLAGS) $(if $(filter arm64,$(ARCH)),-mbranch-protection=pac-ret+leaf) \
		-fPIE -pie $(SPINNER_SOURCES) -o $@

$(OUTPUT)/spinner-32: $(SPINNER_INPUTS)
	$(or $(CC_COMPAT),$(CC_I386)) $(WORKLOAD_FLAGS) -static $(SPINNER_SOURCES) -o $@
