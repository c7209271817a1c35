// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: loader PLUGIN archive ARCHIVE OFFSET FILE
 *	  loader PLUGIN anonymous|memfd FILE
 *
 * Has a plugin touch FILE, after mapping it out of an archive as Android's linker
 * does, or after copying it to memory as if a compiler had just made it.  That
 * also writes a perf map, and prints its path.  A plugin needs no relocation.
 *
 * With $LOADER_RUNS_UNTIL, it calls the plugin until there is a file of that name.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SPAN		(1 << 20)
#define CALLS_PER_CHECK	2000000

/* The copy that the system's loader has mapped, which says what goes where. */
struct plugin {
	const char *base;
	size_t entry;
	const ElfW(Phdr) *code;
};

static struct plugin examine(const char *path)
{
	void *handle = dlopen(path, RTLD_NOW);
	const char *entry = handle ? dlsym(handle, "plugin_entry") : NULL;
	const ElfW(Ehdr) *header;
	const ElfW(Phdr) *segment;
	Dl_info info;

	if (!entry || !dladdr(entry, &info))
		errx(1, "%s", dlerror());
	header = info.dli_fbase;
	segment = (const void *)((const char *)header + header->e_phoff);
	while (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
		segment++;
	return (struct plugin){ info.dli_fbase, entry - (const char *)header, segment };
}

static char *map(void *at, size_t size, int protection, int flags, int fd, off_t offset)
{
	char *memory = mmap(at, size, protection, flags, fd, offset);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static char *map_from_archive(const struct plugin *plugin, const char *archive, off_t offset)
{
	char *base = map(NULL, SPAN, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const ElfW(Phdr) *code = plugin->code;
	size_t slack = code->p_vaddr % getpagesize();

	map(base + code->p_vaddr - slack, slack + code->p_filesz, PROT_READ | PROT_EXEC,
	    MAP_PRIVATE | MAP_FIXED, open(archive, O_RDONLY), offset + (off_t)(code->p_offset - slack));
	return base;
}

/* ART writes code through one mapping of a memfd, and runs it through another. */
static char *compile(const struct plugin *plugin, int shared)
{
	int fd = shared ? memfd_create("jit-cache", 0) : -1;
	char *writable, *base, path[64];
	FILE *names;

	if (shared && ftruncate(fd, SPAN))
		err(1, "memfd");
	writable = map(NULL, SPAN, PROT_READ | PROT_WRITE | (shared ? 0 : PROT_EXEC),
		       shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);
	base = shared ? map(NULL, SPAN, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0) : writable;
	memcpy(writable + plugin->code->p_vaddr, plugin->base + plugin->code->p_vaddr,
	       plugin->code->p_filesz);
	/* ARM's segment of code starts with the ELF header, which would make this a library. */
	memset(writable, 0, SELFMAG);
	__builtin___clear_cache(writable, writable + SPAN);
	__builtin___clear_cache(base, base + SPAN);

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	names = fopen(path, "wx");
	if (!names)
		err(1, "%s", path);
	fprintf(names, "%016lx %x void com.example.Main.run()\n", (unsigned long)base, SPAN);
	fclose(names);
	puts(path);
	return base;
}

int main(int argc, char **argv)
{
	const char *until = getenv("LOADER_RUNS_UNTIL");
	int (*entry)(const char *page);
	struct plugin plugin;
	char *page, *base;

	/* With no arguments, it only shows that it can run here. */
	if (argc < 4)
		return argc > 1;
	plugin = examine(argv[1]);
	page = map(NULL, 1, PROT_READ, MAP_SHARED, open(argv[argc - 1], O_RDONLY), 0);
	if (argc == 6)
		base = map_from_archive(&plugin, argv[3], strtol(argv[4], NULL, 10));
	else
		base = compile(&plugin, !strcmp(argv[2], "memfd"));
	entry = (int (*)(const char *page))(base + plugin.entry);
	while (until) {
		for (int i = 0; i < CALLS_PER_CHECK; i++)
			entry(page);
		if (!access(until, F_OK))
			break;
	}
	return entry(page);
}
