// SPDX-License-Identifier: GPL-2.0
#include "model/art_frames.h"

#include <fnmatch.h>
#include <string.h>

/* Not those that resolve a method or load a class: they read files themselves. */
static const char *const trampolines[] = {
	"nterp_*", "ExecuteNterp*", "mterp_*", "MterpInvoke*", "ExecuteMterpImpl", "ExecuteSwitchImplAsm",
	"art_quick_invoke_*", "art_quick_osr_stub", "art_quick_generic_jni_trampoline",
	"art_quick_to_interpreter_bridge", "artQuickToInterpreterBridge", "art::ArtMethod::Invoke(*",
	"art::interpreter::ArtInterpreterTo*", "art::interpreter::EnterInterpreterFrom*",
	"art::interpreter::Execute*", "void art::interpreter::Execute*", "bool art::interpreter::DoCall*",
};

bool is_art_trampoline(const char *library, const char *function)
{
	/* This one is compiled into each oat file. */
	if (!strcmp(function, "art_jni_trampoline"))
		return true;
	if (!strstr(library, "/libart.so") && !strstr(library, "/libartd.so"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(trampolines); i++)
		if (!fnmatch(trampolines[i], function, 0))
			return true;
	return false;
}
