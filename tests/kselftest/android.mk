# SPDX-License-Identifier: GPL-2.0

WORKLOADS += android
ANDROID_SOURCES := $(addprefix workloads/,android.c android-system.c files.c stacks.c tasks.c uses.c)

$(OUTPUT)/android: $(ANDROID_SOURCES) $(wildcard workloads/*.h)
	$(CC) $(WORKLOAD_FLAGS) -static $(ANDROID_SOURCES) -o $@

$(OUTPUT)/birth_test $(OUTPUT)/filemap_catch_test: workloads/android.h
