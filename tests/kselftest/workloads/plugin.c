// SPDX-License-Identifier: GPL-2.0
/* Built twice, into libraries that differ in nothing but one function's name. */
#include "workload.h"

#ifndef PLUGIN_FUNCTION
#define PLUGIN_FUNCTION plugin_one
#endif

static FRAME int PLUGIN_FUNCTION(const char *page)
{
	return *(const volatile char *)page;
}

int plugin_entry(const char *page)
{
	return PLUGIN_FUNCTION(page);
}
