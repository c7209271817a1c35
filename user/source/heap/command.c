// SPDX-License-Identifier: GPL-2.0
#include "source/heap/command.h"

#include <gelf.h>
#include <glob.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "source/heap/libraries.h"
#include "source/heap/preload/shared.h"
#include "system/caches.h"

#define OWN_BITS	((int)sizeof(long) * 8)
#define MAX_SCRIPTS	4

struct program {
	int bits;
	bool is_static;
	bool gains_privileges;
	char interpreter[256];	/* of a script */
};

/* As execvp() does.  The caller frees it. */
static char *find_in_path(const char *name)
{
	AUTO_FREE char *folders = xstrdup(getenv("PATH") ?: _PATH_DEFPATH);
	struct stat status;

	for (char *rest = folders, *folder; !strchr(name, '/') && (folder = strsep(&rest, ":"));) {
		char *path = xasprintf("%s/%s", *folder ? folder : ".", name);

		if (!access(path, X_OK) && !stat(path, &status) && S_ISREG(status.st_mode))
			return path;
		free(path);
	}
	return xstrdup(name);
}

static bool is_marked_as_program(Elf *elf, const GElf_Phdr *dynamic)
{
	Elf_Data *entries = elf_getdata_rawchunk(elf, (s64)dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(entries, i, &entry); i++)
		if (entry.d_tag == DT_FLAGS_1)
			return entry.d_un.d_val & DF_1_PIE;
	return false;
}

/* The dynamic linker has no interpreter either, and it can be the command. */
static void examine_elf(int fd, struct program *program)
{
	Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	bool has_interpreter = false, is_library = false;
	GElf_Phdr segment;

	if (elf_kind(elf) == ELF_K_ELF) {
		for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
			has_interpreter |= segment.p_type == PT_INTERP;
			is_library |= segment.p_type == PT_DYNAMIC && !is_marked_as_program(elf, &segment);
		}
		program->bits = gelf_getclass(elf) == ELFCLASS64 ? 64 : 32;
		program->is_static = !has_interpreter && !is_library;
	}
	elf_end(elf);
}

/* A file that cannot be read is left for exec to judge. */
static struct program examine(const char *path)
{
	struct program program = { .bits = OWN_BITS };
	char start[sizeof(program.interpreter)] = {};
	struct stat status;
	int fd = open_regular(path, &status);
	struct peek peek;

	if (fd < 0)
		return program;
	peek = peek_begin(fd, status.st_size);
	if (read(fd, start, sizeof(start) - 1) < 0 || sscanf(start, "#! %255s", program.interpreter) != 1) {
		examine_elf(fd, &program);
		program.gains_privileges = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
					   (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
					   (getuid() && fgetxattr(fd, "security.capability", NULL, 0) > 0);
	}
	peek_end(&peek);
	close(fd);
	return program;
}

int heap_command_bits(const char *name)
{
	AUTO_FREE char *path = find_in_path(name);
	struct program program = examine(path);

	if (program.is_static)
		return fail("%s is linked statically, so it cannot load --heap's library: link it dynamically, or record with --anon",
			    path);
	if (program.gains_privileges)
		return fail("%s gains privileges when it starts, so it will not load --heap's library: run this as its owner, or record a copy without them",
			    path);
	/* A static shell hands the library on to the programs that it starts. */
	for (int i = 0; i < MAX_SCRIPTS && *program.interpreter; i++)
		program = examine(program.interpreter);
	if (!heap_library(program.bits).size)
		return fail("%s is a %d-bit program, for which this pagetrail has no heap library: use a %d-bit pagetrail",
			    path, program.bits, program.bits);
	return program.bits;
}

/* Until 2.34, when the version left its files' names, glibc had dlsym() and threads apart. */
static bool has_old_glibc(void)
{
	glob_t found;
	bool old = !glob("/{,usr/}lib*/{,*-linux-*/}libdl-2.*.so", GLOB_BRACE, NULL, &found);

	globfree(&found);
	return old;
}

/* Ours comes first, so that it also sees an allocator that the user preloads. */
char *heap_command_preload(const char *folder, int bits)
{
	const char *others = getenv("LD_PRELOAD") ?: "";

	return xasprintf("%s/" HEAP_LIBRARY_PREFIX "%d.so%s%s%s", folder, bits, *others ? ":" : "", others,
			 has_old_glibc() ? ":libdl.so.2:libpthread.so.0" : "");
}
