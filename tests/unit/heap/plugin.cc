// SPDX-License-Identifier: GPL-2.0
/* Built twice, with two names for its function, so that one takes the other's addresses. */
#include <new>

static void *volatile kept;

extern "C" void PLUGIN_FUNCTION()
{
	kept = new char[1000];
	delete[] static_cast<char *>(kept);
	kept = new long long;
	kept = new (std::nothrow) char[30];
	kept = operator new(256, std::align_val_t(128));
	operator delete(kept, std::align_val_t(128));
	kept = nullptr;
}
