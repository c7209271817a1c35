// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>

#include "device.h"
#include "export/flight.h"
#include "export/netlink.h"
#include "session.h"

static struct pagetrail_start parameters;
static bool all, no_children;

module_param_named(pid, parameters.pid, int, 0444);
MODULE_PARM_DESC(pid, "Count this process from now on, with no tool running");
module_param_string(name, parameters.name, sizeof(parameters.name), 0444);
MODULE_PARM_DESC(name, "Or wait for the process of this name, and count it from its start");
module_param_string(parent, parameters.parent_name, sizeof(parameters.parent_name), 0444);
MODULE_PARM_DESC(parent, "With name, only a child of this process (a name or a pid), from its fork");
module_param(all, bool, 0444);
MODULE_PARM_DESC(all, "Or count every task");
module_param_string(cgroup, parameters.cgroup, sizeof(parameters.cgroup), 0444);
MODULE_PARM_DESC(cgroup, "Or the tasks in this cgroup and below, such as /system.slice; it need not exist yet");
module_param(no_children, bool, 0444);
MODULE_PARM_DESC(no_children, "Do not follow its descendants");
module_param_named(buffer_size, parameters.ring_size, uint, 0444);
MODULE_PARM_DESC(buffer_size, "Bytes of events to keep for each CPU");
module_param_named(stack_size, parameters.stack_size, uint, 0444);
MODULE_PARM_DESC(stack_size, "The most bytes to copy from a user stack");
module_param_named(max_files, parameters.max_files, uint, 0444);
MODULE_PARM_DESC(max_files, "How many files get counters of their own");
module_param_named(fault_around_pages, parameters.fault_around_pages, uint, 0444);
MODULE_PARM_DESC(fault_around_pages, "The kernel's fault-around window, which then need not be measured");

static int __init start_from_parameters(void)
{
	static struct pagetrail_start start __initdata;
	int error;

	if (!!parameters.pid + !!*parameters.name + all + !!*parameters.cgroup != 1 ||
	    (!*parameters.name && *parameters.parent_name)) {
		pr_err("give one target: pid=PID, name=NAME with or without parent=, all=1 or cgroup=PATH\n");
		return -EINVAL;
	}
	if (*parameters.cgroup && (*parameters.cgroup != '/' ||
				   strstarts(parameters.cgroup, "/sys/fs/cgroup"))) {
		pr_err("cgroup=%s: give the path as /proc/PID/cgroup has it, such as /system.slice\n",
		       parameters.cgroup);
		return -EINVAL;
	}
	if (no_children && (all || *parameters.cgroup)) {
		pr_err("no_children is for pid= and name=: leave it out\n");
		return -EINVAL;
	}
	start = parameters;
	start.flags = (no_children ? PAGETRAIL_START_NO_CHILDREN : 0) | (all ? PAGETRAIL_START_ALL : 0);
	if (!kstrtoint(start.parent_name, 10, &start.parent_pid) && start.parent_pid)
		*start.parent_name = '\0';

	error = trail_session_start(&start, NULL);
	if (error == -ESRCH)
		pr_err("%s=%d: no such process: give the pid of a running one\n",
		       start.pid ? "pid" : "parent", start.pid ?: start.parent_pid);
	else if (error == -EOPNOTSUPP && *start.cgroup)
		pr_err("this kernel has no cgroups: give all=1\n");
	else if (error == -EINVAL)
		pr_err("too large: keep to buffer_size=%u stack_size=%u max_files=%u fault_around_pages=%u\n",
		       PAGETRAIL_MAX_RING_SIZE, PAGETRAIL_MAX_STACK_SIZE, PAGETRAIL_MAX_FILES,
		       PAGETRAIL_MAX_FAULT_AROUND);
	return error;
}

static int __init trail_init(void)
{
	int error;

	trail_syscalls_init();
	error = trail_flight_init();
	if (error)
		return error;
	error = trail_netlink_register();
	if (error)
		goto exit_flight;
	if (parameters.pid || *parameters.name || *parameters.parent_name || all || *parameters.cgroup)
		error = start_from_parameters();
	if (error)
		goto unregister_netlink;
	/* Last, as nothing may fail once the device can be open. */
	error = trail_device_register();
	if (error)
		goto end_session;
	return 0;

end_session:
	trail_session_end(NULL);
unregister_netlink:
	trail_netlink_unregister();
exit_flight:
	trail_flight_exit();
	return error;
}

static void __exit trail_exit(void)
{
	trail_device_unregister();
	trail_session_end(NULL);
	trail_netlink_unregister();
	trail_flight_exit();
}

module_init(trail_init);
module_exit(trail_exit);

MODULE_DESCRIPTION("Traces which code pulls which file into the page cache");
MODULE_LICENSE("GPL");
