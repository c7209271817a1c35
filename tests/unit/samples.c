// SPDX-License-Identifier: GPL-2.0
#include "samples.h"

#include "base/memory.h"

#define LIBC	"@/lib/libc.so"
#define READ	"pread" LIBC "|vfs_read@[kernel]"

void sample_start(const char *path, u32 seen)
{
	struct script script;
	u32 database, libc, metadata;

	script_open(&script, path, seen);
	database = script_file(&script, "/data/app.db", 25269504);
	libc = script_file(&script, "/lib/libc.so", 7);
	metadata = script_file(&script, "[ext4 metadata of /data]", 2);
	script_file(&script, "/lib/only-mapped.so", 8);

	script_add(&script, libc, 0, 4, "[exec]|load_elf_binary@[kernel]");
	script_fault(&script, libc, 0, 2 * NSEC_PER_MSEC, "_start|main|query");
	script_fault(&script, libc, 1, 0, "_start|main");
	script_add(&script, metadata, 0, 1, "_start|main|open" LIBC "|ext4_lookup@[kernel]");
	script_add(&script, database, 0, 32, "_start|main|query|" READ);
	script_add(&script, database, 32, 16, "_start|main|walk|walk|walk|" READ);
	script_delete(&script, database, 0, 4);

	script_thread(&script, 101, "worker");
	script_add(&script, database, 100, 8, "[truncated]no tables|scan@/lib/libdb.so");
	script_add(&script, database, 200, 2, "[truncated]stack clipped|scan@/lib/libdb.so");
	script.dropping = true;
	script_add(&script, database, 300, 5, NULL);
	script.totals.other_faults = 9;
	script_close(&script);
}

void sample_cpu(const char *path)
{
	struct script script;

	script_open(&script, path, SEEN_CPU | SEEN_KERNEL_STACKS | SEEN_KERNEL_NAMES);
	script_sample(&script, 1000, "_start|main");
	script_sample(&script, 2000, "_start|main|query|" READ);
	script_sample(&script, 3000, "_start|main|walk|walk|memcpy" LIBC);
	script_thread(&script, 101, "worker");
	script_sample(&script, 4000, "start_thread" LIBC "|walk|walk");
	script.totals.lost_samples = 2;
	script_close(&script);
}

const char *const awkward_names[] = {
	"say \"hi\", twice",
	"two\nlines\r",
	"</script><b>",
	"=SUM(A1)",
	"a;b;=1+1",
	"\033[2Jcleared\xc2\x9b",
	"数据库",
	"bad\xff\xe4",
	"back\\slash*[x] 7",
	NULL
};

void sample_awkward(const char *path)
{
	struct script script;

	script_open(&script, path, SCRIPT_SEEN_ALL);
	for (u32 i = 0; awkward_names[i]; i++) {
		AUTO_FREE char *file = xasprintf("/data/%s", awkward_names[i]);
		AUTO_FREE char *stack = xasprintf("main|%s", awkward_names[i]);

		script_thread(&script, 200 + i, awkward_names[i]);
		script_add(&script, script_file(&script, file, 10 + i), 0, 1, stack);
	}
	script_close(&script);
}
