# SPDX-License-Identifier: GPL-2.0

trail-objects := main device session faults events entry syscalls registers \
		 tasks files path pageset ring user_stack links code_filter kernel_stack mappings \
		 memory anon arming candidates name feed backlog \
		 flight flight_region flight_snapshot

obj-m := pagetrail.o
pagetrail-y := $(trail-objects:%=module/%.o)
pagetrail-$(CONFIG_NET) += module/netlink.o
ifdef CONFIG_TRACEPOINTS
pagetrail-y += module/tracepoints.o module/causes.o module/signals.o
pagetrail-$(CONFIG_KPROBES) += module/accesses.o
endif

include $(src)/module/compat/Kbuild.include
