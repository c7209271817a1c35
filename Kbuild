# SPDX-License-Identifier: GPL-2.0

# The layers, from the top.  A file includes only from its own and from those below.
trail-y := main device session
trail-y += $(addprefix probes/,context faults fault_counters anon)
trail-y += $(addprefix export/,feed flight flight_region flight_snapshot)
trail-y += $(addprefix target/,target tasks processes memory listings search candidates name)
trail-y += $(addprefix stacks/,stacks user_stack kernel_stack links mappings code_filter registers)
trail-y += $(addprefix core/,store events ring files file reuse path pageset nodes reserve syscalls)

trail-$(CONFIG_CGROUPS) += target/cgroup
trail-$(CONFIG_NET) += export/netlink
ifdef CONFIG_TRACEPOINTS
trail-y += $(addprefix probes/,tracepoints adds deletes deaths initial waits)
trail-$(CONFIG_KPROBES) += probes/kprobes probes/accesses probes/touches
endif

obj-m := pagetrail.o
pagetrail-y := $(trail-y:%=module/%.o)
ccflags-y += -I$(src)/module
# The probes clear many small structures, and "rep stos" is slow to start.
ccflags-$(CONFIG_X86_64) += $(call cc-option,-mstringop-strategy=unrolled_loop)

include $(src)/module/compat/Kbuild.include
