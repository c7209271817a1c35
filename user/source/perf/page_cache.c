// SPDX-License-Identifier: GPL-2.0
#include "source/perf/page_cache.h"

#include <errno.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text_file.h"
#include "base/units.h"
#include "source/perf/loads.h"
#include "source/perf/sampler.h"
#include "system/restorer.h"

#define POINTER_SETTING	"/proc/sys/kernel/kptr_restrict"
#define NEEDS_ROOT	"run as root"
/* Each page brings a copy of the stack, which takes its full size: this is 4 MiB of readahead. */
#define RING_SIZE	(32U << 20)

/* As in sampler.counters, where those that a kernel may lack follow. */
enum { EVENT_ADD, EVENT_STACK, EVENT_DELETE, EVENT_MAJOR_FAULT, EVENT_MINOR_FAULT };

struct tracepoints {
	struct filemap_format add;
	struct filemap_format delete;
	struct free_range_format free_range;	/* from Linux 5.7 */
	struct free_inode_format free_inode;	/* if the kernel has ext4 */
};

struct page_cache {
	struct sampler sampler;
	struct tracepoints tracepoints;
	struct loads loads;
	u32 free_range_event;	/* these two may be NO_ID */
	u32 free_inode_event;
};

static struct page_cache *cache_of(struct source *source)
{
	return container_of(source, struct page_cache, sampler.source);
}

/* Returns "" if there is none, and sets errno. */
static const char *read_format(const char *event, struct buffer *text)
{
	static const char *const folders[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		AUTO_FREE char *path = xasprintf("%s/events/%s/format", folders[i], event);

		text->size = 0;
		if (!text_file_read(path, SIZE_MAX, text))
			return (char *)text->data;
		if (errno != ENOENT)
			break;
	}
	return "";
}

static const char *why_no_tracepoints(int error)
{
	if (error == EACCES || error == EPERM)
		return NEEDS_ROOT;
	if (!access("/sys/kernel/tracing", F_OK) && access("/sys/kernel/tracing/events", F_OK))
		return "run 'mount -t tracefs tracefs /sys/kernel/tracing'";
	return "the kernel needs CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS";
}

/* Returns the way out if it fails, or NULL. */
static const char *find_tracepoints(struct tracepoints *found)
{
	CLEANUP(buffer_free) struct buffer text = {};
	struct perf_counter probe;

	found->add.page_size = sysconf(_SC_PAGESIZE);
	found->delete.page_size = found->add.page_size;
	if (!filemap_format_parse(&found->add, read_format("filemap/mm_filemap_add_to_page_cache", &text)) ||
	    !filemap_format_parse(&found->delete,
				  read_format("filemap/mm_filemap_delete_from_page_cache", &text)))
		return why_no_tracepoints(errno);
	free_range_format_parse(&found->free_range, read_format("mmap/vm_unmapped_area", &text));
	free_inode_format_parse(&found->free_inode, read_format("ext4/ext4_free_inode", &text));

	probe = (struct perf_counter){ .attr = perf_rings_attr(PERF_TYPE_TRACEPOINT, found->delete.id) };
	probe.attr.sample_type |= PERF_SAMPLE_RAW;
	if (perf_counter_try(&probe, PERF_EVERY_PROCESS))
		return NULL;
	return errno == EACCES || errno == EPERM ? NEEDS_ROOT : "the kernel needs CONFIG_PERF_EVENTS";
}

const char *page_cache_problem(void)
{
	return find_tracepoints(&(struct tracepoints){});
}

/* Android hides the addresses even from root, and every cause is told by a function's name. */
static void read_kernel_names(struct perf_names *names)
{
	CLEANUP(restorer_run) struct restorer setting = {};
	AUTO_FREE char *restriction = setting_read(POINTER_SETTING);

	if (restriction && *restriction == '2')
		restorer_change(&setting, POINTER_SETTING, "1");
	perf_names_read_running_kernel(names);
	perf_names_sort(names);
	if (!names->kernel.count)
		notice("warning: /proc/kallsyms names no functions, so every cause is \"other\", and the start of an exec may be missed: build the kernel with CONFIG_KALLSYMS");
}

/*
 * With CONFIG_ARM_UNWIND, a tracepoint's call chain has false frames: perf starts
 * the walk with the pc of one function and the sp of another.
 */
static bool has_arm_unwinder(const struct perf_names *names)
{
	return perf_names_kernel_address(names, "unwind_backtrace");
}

/* perf tells of no mremap, but the search for a place tells that the old mappings there have gone. */
static void note_free_range(const struct page_cache *cache, struct perf_record *record)
{
	struct perf_mapping range = { .prot = PERF_PROT_UNKNOWN, .path = "" };

	free_range_read(&cache->tracepoints.free_range, record->sample.raw, &range.start, &range.size);
	record->type = PERF_KIND_MMAP;
	record->misc = PERF_MISC_USER;
	record->mapping = range;
}

static void classify(struct sampler *sampler, struct perf_record *record)
{
	struct page_cache *cache = cache_of(&sampler->source);
	struct perf_sample *sample = &record->sample;

	sample->of_anyone = record->event == EVENT_DELETE || record->event == cache->free_inode_event;
	if (record->event == cache->free_range_event)
		note_free_range(cache, record);
	else if (record->event == EVENT_ADD)
		sample->cause = perf_cause(&cache->loads.causes, &sampler->names, RECORD_ADD, sample->chain);
	else if (!sample->of_anyone)
		sample->cause = CAUSE_FAULT;
}

/* ext4 gives a deleted file's number to the next new one. */
static int take_free_inode(struct page_cache *cache, const struct perf_record *record)
{
	struct perf_inode inode;
	struct perf_file *file;

	if (!free_inode_read(&cache->tracepoints.free_inode, record->sample.raw, &inode))
		return 0;
	file = perf_files_find_loaded(&cache->sampler.follower.translator.files, &inode);
	if (file)
		perf_file_unlink(file, record->time_ns);
	return 0;
}

static int take_sample(struct follower *follower, const struct perf_record *record)
{
	struct page_cache *cache = container_of(follower, struct page_cache, sampler.follower);
	const struct tracepoints *tracepoints = &cache->tracepoints;
	bool is_add = record->event == EVENT_ADD;
	struct filemap_folio folio;

	if (record->event == cache->free_inode_event)
		return take_free_inode(cache, record);
	if (!is_add && record->event != EVENT_DELETE)
		return loads_fault(&cache->loads, record, record->event == EVENT_MAJOR_FAULT);
	if (!filemap_folio_read(is_add ? &tracepoints->add : &tracepoints->delete, record->sample.raw, &folio))
		return 0;
	return is_add ? loads_add(&cache->loads, record, &folio) :
			loads_delete(&cache->loads, record, &folio);
}

static int page_cache_open(struct source *source)
{
	const struct source_options *options = source->options;
	struct page_cache *cache = cache_of(source);
	const char *problem = find_tracepoints(&cache->tracepoints);
	const char *option = options->exact_use ? "--exact-use" : options->anon ? "--anon" :
			     options->max_files ? "--max-files" : NULL;

	sampler_init(&cache->sampler);
	loads_init(&cache->loads, &cache->sampler.follower.translator);
	if (option)
		return fail("%s needs the module: load it (insmod pagetrail.ko), or leave the option out", option);
	if (problem && options->source == SOURCE_ANY)
		return fail("the module is not loaded (insmod pagetrail.ko), and perf events cannot take its place: %s",
			    problem);
	if (problem)
		return fail("cannot record the page cache with perf events: %s", problem);
	if (options->source == SOURCE_ANY)
		notice("the module is not loaded: recording with perf events, which cannot tell which pages were used");

	read_kernel_names(&cache->sampler.names);
	source->seen = SEEN_PAGE_CACHE | SEEN_FAULTS | SEEN_NO_MODULE;
	if (!has_arm_unwinder(&cache->sampler.names))
		source->seen |= SEEN_KERNEL_STACKS;
	cache->sampler.event = "";
	cache->sampler.counters.default_size = RING_SIZE;
	cache->sampler.classify = classify;
	cache->sampler.follower.take_sample = take_sample;
	cache->sampler.follower.translator.has_areas = true;
	return 0;
}

static struct perf_counter *add_counter(struct page_cache *cache, u32 type, u64 config, u64 sample_type)
{
	struct perf_counter *counter = perf_counters_add(&cache->sampler.counters, type, config, sample_type);

	counter->attr.sample_period = 1;
	return counter;
}

/* Returns its event's number. */
static u32 add_tracepoint(struct page_cache *cache, u64 id, bool of_anyone)
{
	add_counter(cache, PERF_TYPE_TRACEPOINT, id, PERF_SAMPLE_RAW)->of_anyone = of_anyone;
	return cache->sampler.counters.list.count - 1;
}

/* A copy of the stack for each fault, anonymous ones too, would cost more than all the rest. */
static void add_fault_counter(struct page_cache *cache, u64 config, u64 registers)
{
	struct perf_counter *counter = add_counter(cache, PERF_TYPE_SOFTWARE, config,
						   PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER);

	counter->attr.sample_regs_user = perf_pc_register(cache->sampler.follower.translator.stacks.family,
							  registers);
}

static int page_cache_start(struct source *source)
{
	/* --cold evicts the whole cache while we cannot drain. */
	AUTO_FREE char *not_ours = xasprintf("common_pid != %d", getpid());
	struct page_cache *cache = cache_of(source);
	const struct tracepoints *tracepoints = &cache->tracepoints;
	const u64 with_chain = PERF_SAMPLE_RAW | (source->seen & SEEN_KERNEL_STACKS ? PERF_SAMPLE_CALLCHAIN : 0);
	bool is_wide = target_is_wide(source->options->target);
	pid_t pid = sampler_resolve(&cache->sampler);
	struct perf_counter *counter;
	u64 registers;

	if (!pid)
		return -1;
	counter = add_counter(cache, PERF_TYPE_TRACEPOINT, tracepoints->add.id, with_chain);
	counter->filter = is_wide ? not_ours : NULL;
	counter->attr.mmap_data = !is_wide;
	counter->attr.mmap2 = !is_wide;

	counter = add_counter(cache, PERF_TYPE_TRACEPOINT, tracepoints->add.id, 0);
	/* Enough to find its load by: the raw fields have the thread too. */
	counter->attr.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
	counter->filter = is_wide ? not_ours : NULL;
	counter->ring = PERF_RING_STACKS;
	perf_counter_copy_stack(counter, source->options);
	if (!perf_counter_try(counter, 0))
		return perf_cannot_record(pid);
	cache->sampler.stack_size = counter->attr.sample_stack_user;
	registers = counter->attr.sample_regs_user;

	counter = add_counter(cache, PERF_TYPE_TRACEPOINT, tracepoints->delete.id, with_chain);
	counter->of_anyone = true;
	counter->filter = not_ours;
	/* For the name of whoever evicts. */
	counter->attr.comm = 1;
	/* A process brings its mappings when it joins the cgroup. */
	counter->attr.mmap_data = is_wide;
	counter->attr.mmap2 = is_wide;

	add_fault_counter(cache, PERF_COUNT_SW_PAGE_FAULTS_MAJ, registers);
	add_fault_counter(cache, PERF_COUNT_SW_PAGE_FAULTS_MIN, registers);
	cache->free_range_event = tracepoints->free_range.present ?
				  add_tracepoint(cache, tracepoints->free_range.id, is_wide) : NO_ID;
	cache->free_inode_event = tracepoints->free_inode.present ?
				  add_tracepoint(cache, tracepoints->free_inode.id, true) : NO_ID;

	cache->loads.spool = source->spool;
	cache->sampler.follower.awaits_exec = source->options->target->child.pid;
	if (sampler_start(&cache->sampler, pid))
		return -1;
	if (!(source->seen & SEEN_KERNEL_STACKS))
		notice("warning: on ARMv7 perf cannot walk the kernel's stack from a tracepoint, so every cause is \"other\", and the start of an exec may be missed: load the module");
	return 0;
}

static void update(struct page_cache *cache)
{
	struct source_progress *progress = &cache->sampler.source.progress;
	const struct loads *loads = &cache->loads;

	progress->loaded_bytes = loads->loaded_pages * loads->page_size;
	progress->faults = loads->nr_faults;
	progress->files = loads->nr_files;
	progress->lost += loads->totals.lost_records;
}

static int page_cache_drain(struct source *source)
{
	struct page_cache *cache = cache_of(source);

	if (sampler_drain(&cache->sampler))
		return -1;
	update(cache);
	return paths_look(&cache->loads.paths);
}

static int page_cache_checkpoint(struct source *source)
{
	struct page_cache *cache = cache_of(source);

	cache->loads.totals.lost_samples = cache->sampler.follower.lost;
	return loads_put_counters(&cache->loads);
}

static int page_cache_stop(struct source *source, enum end_reason reason)
{
	struct record end = { .type = RECORD_END, .time_ns = monotonic_ns(), .end.reason = reason };
	struct page_cache *cache = cache_of(source);

	if (sampler_stop(&cache->sampler))
		return -1;
	update(cache);
	/* The search can take long, and a recording that is cut then should have its totals. */
	if (page_cache_checkpoint(source) || spool_sync(source->spool) ||
	    paths_look(&cache->loads.paths) || paths_search(&cache->loads.paths))
		return -1;
	return sampler_put(&cache->sampler, &end);
}

static void page_cache_close(struct source *source)
{
	loads_deinit(&cache_of(source)->loads);
	sampler_deinit(&cache_of(source)->sampler);
}

const struct source_type page_cache_source = {
	.name = "perf",
	.size = sizeof(struct page_cache),
	.large_buffer_size = RING_SIZE,
	.open = page_cache_open,
	.start = page_cache_start,
	.drain = page_cache_drain,
	.checkpoint = page_cache_checkpoint,
	.stop = page_cache_stop,
	.close = page_cache_close,
};
