# SPDX-License-Identifier: GPL-2.0

trail-objects := main device session faults events entry syscalls registers \
		 tasks files path pageset ring user_stack kernel_stack mappings

obj-m := pagetrail.o
pagetrail-y := $(trail-objects:%=module/%.o)
pagetrail-$(CONFIG_TRACEPOINTS) += module/tracepoints.o

include $(src)/module/compat/Kbuild.include
