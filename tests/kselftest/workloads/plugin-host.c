// SPDX-License-Identifier: GPL-2.0
/* Usage: plugin-host [PLUGIN FILE]...  Each plugin touches its file, and is unloaded. */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

static void run_plugin(const char *path, const char *page)
{
	void *plugin = dlopen(path, RTLD_NOW);
	int (*entry)(const char *page);

	if (!plugin)
		errx(1, "%s", dlerror());
	entry = dlsym(plugin, "plugin_entry");
	if (!entry)
		errx(1, "%s", dlerror());
	entry(page);
	printf("%p\n", entry);
	dlclose(plugin);
}

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		char *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, open(argv[i + 1], O_RDONLY), 0);

		if (page == MAP_FAILED)
			err(1, "%s", argv[i + 1]);
		run_plugin(argv[i], page);
		munmap(page, 1);
	}
	return 0;
}
