// SPDX-License-Identifier: GPL-2.0
/* Leaves the unit tests' sample recordings in the current directory. */
#include "../unit/samples.h"

int main(void)
{
	sample_start("start.data", SCRIPT_SEEN_ALL);
	sample_cpu("cpu.data");
	sample_awkward("awkward.data");
	return 0;
}
