// SPDX-License-Identifier: GPL-2.0
#include "commands/complete.h"

#include "base/memory.h"
#include "base/message.h"

static void mention_unnamed_kernel(const struct pagetrail_info *info)
{
	if (info->features & PAGETRAIL_FEATURE_KERNEL_STACKS &&
	    !(info->features & PAGETRAIL_FEATURE_KERNEL_NAMES))
		notice("this kernel has no kallsyms, so its frames are addresses: 'pagetrail report --vmlinux FILE' names them from a vmlinux or System.map");
}

int complete_recording(struct spool *spool, const struct pagetrail_info *info, const char *output,
		       const struct finish_options *options)
{
	AUTO_FREE char *postscript =
		xasprintf("; nothing is lost: 'pagetrail report -i %s' opens it", spool->path);
	int error;

	if (spool_complete(spool))
		return -1;
	status_show("finishing %s", output);
	set_failure_postscript(postscript);
	error = finish_recording(spool->path, output, options);
	set_failure_postscript("");
	status_clear();
	if (error)
		return -1;
	spool_remove(spool);
	if (info)
		mention_unnamed_kernel(info);
	return 0;
}
