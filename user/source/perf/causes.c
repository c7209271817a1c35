// SPDX-License-Identifier: GPL-2.0
#include "source/perf/causes.h"

#include <string.h>
#include <strings.h>

#include "base/cursor.h"

#define MAX_ENDINGS	10

/* Only the end of a name is compared, ignoring case: kernels have __arm64_sys_read and SyS_read. */
struct rule {
	enum record_type type;
	u32 cause;
	const char *endings[MAX_ENDINGS];
};

/* The first that fits any frame wins: a read can fault, and a fault can reclaim. */
static const struct rule rules[] = {
	{ RECORD_ADD, CAUSE_EXEC, { "sys_execve", "sys_execveat", "bprm_execve", "do_execveat_common" } },
	{ RECORD_ADD, CAUSE_FAULT, { "do_page_fault", "exc_page_fault", "do_user_addr_fault" } },
	{ RECORD_ADD, CAUSE_ADVICE, { "sys_madvise", "do_madvise", "generic_fadvise", "sys_fadvise64",
				      "sys_fadvise64_64", "sys_readahead", "__mm_populate" } },
	{ RECORD_ADD, CAUSE_WRITE, { "generic_perform_write", "iomap_file_buffered_write" } },
	{ RECORD_ADD, CAUSE_READ, { "filemap_read", "generic_file_buffered_read", "generic_file_read_iter",
				    "filemap_splice_read", "vfs_read", "vfs_readv", "do_sendfile" } },
	{ RECORD_ADD, CAUSE_WRITE, { "vfs_write", "vfs_writev" } },

	{ RECORD_DELETE, CAUSE_KSWAPD, { "kswapd" } },
	{ RECORD_DELETE, CAUSE_RECLAIM, { "shrink_node", "try_to_free_pages",
					  "try_to_free_mem_cgroup_pages" } },
	{ RECORD_DELETE, CAUSE_PAST_END, { "read_pages" } },
	{ RECORD_DELETE, CAUSE_DROP_CACHES, { "drop_caches_sysctl_handler" } },
	{ RECORD_DELETE, CAUSE_ADVICE, { "generic_fadvise", "sys_fadvise64", "sys_fadvise64_64",
					 "sys_madvise", "do_madvise" } },
	{ RECORD_DELETE, CAUSE_OTHER, { "generic_shutdown_super" } },
	{ RECORD_DELETE, CAUSE_UNLINK, { "evict" } },
	{ RECORD_DELETE, CAUSE_TRUNCATE, { "notify_change", "vfs_fallocate" } },
};

static bool fits(const struct rule *rule, const char *function)
{
	/* Less a compiler's suffix, and a module's name. */
	size_t length = strcspn(function, ". ");

	for (const char *const *ending = rule->endings; *ending; ending++) {
		size_t size = strlen(*ending);

		if (size <= length && !strncasecmp(function + length - size, *ending, size))
			return true;
	}
	return false;
}

static u32 find_cause(const struct perf_names *names, enum record_type type, struct bytes chain)
{
	struct cursor in = cursor_over(chain.data, chain.size);
	size_t best = ARRAY_SIZE(rules);

	while (cursor_left(&in)) {
		const char *function = perf_names_kernel(names, cursor_uint(&in, sizeof(u64)) - 1);

		for (size_t i = 0; function && i < best; i++)
			if (rules[i].type == type && fits(&rules[i], function))
				best = i;
	}
	return best < ARRAY_SIZE(rules) ? rules[best].cause : CAUSE_OTHER;
}

u32 perf_cause(struct perf_causes *causes, const struct perf_names *names, enum record_type type,
	       struct bytes chain)
{
	const struct index_key *latest = causes->causes.count ? &causes->chains.keys.items[causes->latest] : NULL;
	bool added = false;

	if (!chain.size || !names->kernel.count)
		return CAUSE_OTHER;
	if (!latest || latest->size != chain.size || memcmp(latest->data, chain.data, chain.size) != 0)
		causes->latest = index_add(&causes->chains, chain.data, chain.size, &added);
	if (added)
		*vector_push(&causes->causes) = find_cause(names, type, chain);
	return causes->causes.items[causes->latest];
}

void perf_causes_free(struct perf_causes *causes)
{
	index_free(&causes->chains);
	vector_free(&causes->causes);
}
