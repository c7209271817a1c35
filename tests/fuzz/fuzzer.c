// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's way into the target that $FUZZ_TARGET names. */
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "targets.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static const struct fuzz_target *find_target(const char *name)
{
	for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
		if (!strcmp(target->name, name))
			return target;
	die("FUZZ_TARGET=%s: no such target: take a folder's name from tests/fuzz/inputs", name);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct fuzz_target *target;

	if (!target)
		target = find_target(getenv("FUZZ_TARGET") ?: "");
	target->parse((struct bytes){ data, size });
	return 0;
}
