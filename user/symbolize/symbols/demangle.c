// SPDX-License-Identifier: GPL-2.0
#include "symbolize/symbols/demangle.h"

#include <setjmp.h>
#include <string.h>

#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "base/buffer.h"

/* Back-references let a short name stand for gigabytes. */
#define MAX_NAME_SIZE 16384
#define LOADER_PREFIX "__dl_"

typedef int demangler(const char *name, int options, demangle_callbackref append, void *context);

struct output {
	struct buffer text;
	jmp_buf too_long;
};

static void append(const char *piece, size_t size, void *context)
{
	struct output *output = context;

	if (output->text.size + size > MAX_NAME_SIZE)
		longjmp(output->too_long, 1);
	buffer_append(&output->text, piece, size);
}

static bool run(demangler *language, const char *name, struct output *output)
{
	output->text.size = 0;
	if (setjmp(output->too_long))
		return false;
	return language(name, DMGL_PARAMS | DMGL_ANSI, append, output);
}

char *demangle(const char *name)
{
	struct output output = {};

	/* Rust goes first, since its older names are valid C++ ones too. */
	if (!run(rust_demangle_callback, name, &output) &&
	    !run(cplus_demangle_v3_callback, name, &output)) {
		output.text.size = 0;
		buffer_append(&output.text, name, strlen(name));
	}
	buffer_uint(&output.text, 0, 1);
	return (char *)output.text.data;
}

char *demangle_in(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	/* Android's loader gives all its symbols this prefix.  In musl and glibc it is part of some. */
	if (slash && !strncmp(slash, "/linker", strlen("/linker")) &&
	    !strncmp(name, LOADER_PREFIX, strlen(LOADER_PREFIX)) && name[strlen(LOADER_PREFIX)])
		name += strlen(LOADER_PREFIX);
	return demangle(name);
}
