/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_COMPAT_MM_H
#define TRAIL_COMPAT_MM_H

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/uaccess.h>

static inline struct rw_semaphore *trail_mmap_lock_of(struct mm_struct *mm)
{
#ifdef HAVE_MMAP_LOCK
	return &mm->mmap_lock;
#else
	return &mm->mmap_sem;
#endif
}

/*
 * Not mmap_read_trylock(), whose tracepoints would charge a probe's locking to the
 * target.  They also bring static keys, and the loader warns if it has no memory for those.
 */
static inline bool trail_mmap_trylock(struct mm_struct *mm)
{
	return down_read_trylock(trail_mmap_lock_of(mm));
}

static inline void trail_mmap_unlock(struct mm_struct *mm)
{
	up_read(trail_mmap_lock_of(mm));
}

#ifdef HAVE_UNTYPED_ACCESS_OK
#define trail_access_ok(address, size) access_ok(address, size)
#else
#define trail_access_ok(address, size) access_ok(VERIFY_READ, address, size)
#endif

/* Under Clang's first CFI, a function's name stands for its entry in a jump table. */
#if !defined(function_nocfi) && defined(__va_function)
#define function_nocfi(function) __va_function(function)
#elif !defined(function_nocfi)
#define function_nocfi(function) (function)
#endif

/* Only there is a run of reads from user memory as cheap as any other. */
#if defined(CONFIG_X86_64) && defined(HAVE_CHECKED_USER_ACCESS)
#define TRAIL_USER_READS_ARE_CHEAP
#endif

/* Before common code took over, ARM reported a fault only after handling it. */
#if defined(HAVE_COMMON_FAULT_ACCOUNTING) || defined(CONFIG_X86)
#define TRAIL_FAULTS_REPORTED_FIRST true
#else
#define TRAIL_FAULTS_REPORTED_FIRST false
#endif

/* Whether the callers of handle_mm_fault() all hold the mmap lock. */
#if defined(CONFIG_PER_VMA_LOCK) || defined(CONFIG_SPECULATIVE_PAGE_FAULT)
#define TRAIL_FAULTS_HOLD_MMAP_LOCK false
#else
#define TRAIL_FAULTS_HOLD_MMAP_LOCK true
#endif

/* On Android's 5.10, a speculative fault does not go through handle_mm_fault(). */
#define TRAIL_FAULTS_HAVE_ONE_HANDLER (!IS_ENABLED(CONFIG_SPECULATIVE_PAGE_FAULT))

/* Whether handle_mm_fault() has the registers as its fourth argument. */
#ifdef HAVE_COMMON_FAULT_ACCOUNTING
#define TRAIL_FAULTS_HAVE_REGISTERS true
#else
#define TRAIL_FAULTS_HAVE_REGISTERS false
#endif

#ifdef HAVE_XARRAY
#define TRAIL_HAS_XARRAY

/* For an entry of the page cache: whether it is up to date.  Moves *@end to a large folio's end. */
static inline bool trail_cached_entry(void *entry, pgoff_t *end)
{
#ifdef HAVE_FOLIO_TRACEPOINTS
	struct folio *folio = entry;

	*end = max_t(pgoff_t, *end, folio->index + folio_nr_pages(folio));
	return folio_test_uptodate(folio);
#else
	return PageUptodate((struct page *)entry);
#endif
}
#endif

#ifdef HAVE_OLD_PREFAULT
#define TRAIL_PREFAULTS_CAN_BE_OLD

/* Some of these page flags are set while MGLRU has the page on a list. */
#ifdef CONFIG_LRU_GEN
#define TRAIL_GENERATION_FLAGS	LRU_GEN_MASK
#else
#define TRAIL_GENERATION_FLAGS	0UL
#endif

/* compound_head(), which would bring a static key for pages of hugetlbfs. */
static inline const struct page *trail_head_page(const struct page *page, bool *is_large)
{
	unsigned long head = READ_ONCE(page->compound_head);

	*is_large = head & 1 || test_bit(PG_head, &page->flags);
	return head & 1 ? (const struct page *)(head - 1) : page;
}
#endif

/* Whether a page that is migrated gets its access flag back. */
#if defined(HAVE_YOUNG_MIGRATION) && defined(CONFIG_SWAP)
#define TRAIL_MIGRATION_KEEPS_ACCESS true
#else
#define TRAIL_MIGRATION_KEEPS_ACCESS false
#endif

static inline unsigned long trail_sample_address(const struct perf_sample_data *data)
{
#ifdef HAVE_SAMPLE_FLAGS
	/* An address of 0 is left uninitialised. */
	if (!(data->sample_flags & PERF_SAMPLE_ADDR))
		return 0;
#endif
	return data->addr;
}

/* Under set_fs(KERNEL_DS), access_ok() alone would pass any address. */
static inline bool trail_is_below_kernel(unsigned long from, size_t size)
{
	unsigned long end = TASK_SIZE;

	return from < end && size <= end - from;
}

static inline bool trail_is_user_range(unsigned long from, size_t size)
{
	return trail_is_below_kernel(from, size) && trail_access_ok((const void __user *)from, size);
}

/* For a run of reads.  Before 5.0, user_access_begin() differs even between stable releases. */
#ifdef HAVE_CHECKED_USER_ACCESS
#define trail_user_reads_begin(from, size) \
	(trail_is_below_kernel(from, size) && user_access_begin((const void __user *)(from), size))
#define trail_user_reads_end() user_access_end()

static __always_inline bool trail_user_word_is(unsigned long address, unsigned long value)
{
	unsigned long word;
#if defined(CONFIG_ARM64) && defined(HAVE_RAW_GET_USER)
	int error = 0;

	/* This kernel's unsafe_get_user() would check the address again. */
	__raw_get_user(word, (const unsigned long __user *)address, error);
	return !error && word == value;
#else

	unsafe_get_user(word, (const unsigned long __user *)address, absent);
	return word == value;
absent:
	return false;
#endif
}
#else
#define trail_user_reads_begin(from, size) trail_is_user_range(from, size)
#define trail_user_reads_end() do { } while (0)

static inline bool trail_user_word_is(unsigned long address, unsigned long value)
{
	unsigned long word;

	return !__get_user(word, (const unsigned long __user *)address) && word == value;
}
#endif

/* copy_from_user_nofault(), which Android's kernels do not export. */
static inline bool trail_read_user(void *to, unsigned long from, size_t size)
{
	unsigned long missed;

	if (!trail_is_user_range(from, size))
		return false;
	pagefault_disable();
	missed = __copy_from_user_inatomic(to, (const void __user *)from, size);
	pagefault_enable();
	return !missed;
}

/* Reads @mm, which is @task's.  Returns how many bytes it got.  Context: May sleep. */
static inline size_t trail_read_remote(struct task_struct *task, struct mm_struct *mm,
				       unsigned long from, char *to, size_t size)
{
#ifdef HAVE_REMOTE_PAGES_BY_TASK
	size_t done = 0, piece;
	struct page *page;

	down_read(&mm->mmap_sem);
	for (; done < size; done += piece, from += piece) {
		if (get_user_pages_remote(task, mm, from, 1, 0, &page, NULL) != 1)
			break;
		piece = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(from));
		memcpy(to + done, kmap(page) + offset_in_page(from), piece);
		kunmap(page);
		put_page(page);
	}
	up_read(&mm->mmap_sem);
	return done;
#else
	return max(access_process_vm(task, from, to, size, FOLL_ANON), 0);
#endif
}

#endif
