// SPDX-License-Identifier: GPL-2.0
/* The interface, for a 32-bit caller on a 64-bit kernel. */
#include "suite.h"

CASE(interface_is_the_same_with_32_bits)
{
	struct process *suite;

	need_workload("workload-compat");
	suite = try("interface-compat");
	EXPECT_EQ(0, suite->status) TH_LOG("%s", suite->errors);
	EXPECT_CONTAINS(suite->output, "ok 1 pagetrail.");
}

TEST_HARNESS_MAIN
