// SPDX-License-Identifier: GPL-2.0
/*
 * The functions that the library puts before the C library's.  Each passes its
 * arguments on as they came, and returns the result and errno as they come back.
 * C++'s new and delete need no hook, as they call these.
 */
#include "source/heap/preload/channel.h"
#include "source/heap/preload/entry.h"
#include "source/heap/preload/exec.h"
#include "source/heap/preload/libc.h"
#include "source/heap/preload/sample.h"
#include "source/heap/preload/sampled.h"

/* 32-bit bionic has values of its own. */
#define IS_BIONIC_32	(sizeof(long) == 4 && __errno)
#define RTLD_DEFAULT	((void *)(IS_BIONIC_32 ? -1L : 0L))
#define RTLD_NEXT	((void *)(IS_BIONIC_32 ? -2L : -1L))

/*
 * Android 7 has no thread-local variables, so a thread's state is the value of a
 * key: twice the bytes left until its next sample, and this bit.  It is set within
 * a hook, because one function of the C library may call another.
 */
#define IN_HOOK		1UL
/* For the value of a later key, glibc calls calloc(). */
#define KEYS_IN_THREAD	32
/* A mapping's address is among the sampled ones with this bit. */
#define IS_MAPPING	1UL
#define FAILED		((uintptr_t)-1)
/* A program that goes on failing is not held up each time. */
#define FAILURES_TO_SYNC 16

typedef uintptr_t word;
typedef word any_function(word, word, word, word, word, word, word, word);

struct code_range {
	word start;
	word size;
};

static any_function *next[NR_HOOKS];
static void (*next_free)(void *block);
static int (*next_dlclose)(void *handle);
static execve_function *next_execve;

static bool started;
static const struct heap_session *session;	/* NULL: only pass the calls on */
static unsigned int key;
static char folder[PATH_SIZE];
/* What these two map is not the program's, and they may hold their locks meanwhile. */
static struct code_range allocator_code, libc_code;
static bool has_plain_malloc;	/* there is a session, and the next malloc() is the C library's */
static u32 nr_failures;

static bool contains(struct code_range range, word address)
{
	return address - range.start < range.size;
}

static int find_code(struct object_info *object, size_t size __attribute__((unused)),
		     void *context __attribute__((unused)))
{
	for (u16 i = 0; i < object->nr_segments; i++) {
		struct code_range range = {
			object->bias + object->segments[i].p_vaddr, object->segments[i].p_memsz
		};

		if (object->segments[i].p_type != PT_LOAD)
			continue;
		if (contains(range, (word)next[HOOK_malloc]))
			allocator_code = range;
		if (contains(range, (word)next_execve))
			libc_code = range;
	}
	return 0;
}

static void find_next_functions(void)
{
#define HOOK_NAME(number, name) #name,
	static const char *const names[] = { FOR_EACH_HOOK(HOOK_NAME) };

	next_free = dlsym(RTLD_NEXT, "free");
	for (int i = 0; i < NR_HOOKS; i++)
		next[i] = dlsym(RTLD_NEXT, names[i]);
	next_dlclose = dlsym(RTLD_NEXT, "dlclose");
	next_execve = dlsym(RTLD_NEXT, "execve");
	/* A program that looks for these at run time now finds them on every system. */
	next[HOOK_aligned_alloc] = next[HOOK_aligned_alloc] ?: next[HOOK_memalign];
	next[HOOK_mmap64] = next[HOOK_mmap64] ?: next[HOOK_mmap];
	dlerror();
}

static bool find_folder(void)
{
	struct symbol_info self;
	size_t length = 0;

	if (!dladdr(&started, &self))
		return false;
	for (size_t i = 0; self.file[i] && i < sizeof(folder) - 1; i++)
		if (self.file[i] == '/')
			length = i + 1;
	for (size_t i = 0; i < length; i++)
		folder[i] = self.file[i];
	return length;
}

static void after_fork(void)
{
	KEEP_ERRNO;

	channel_after_fork();
	sample_seed();
	pthread_setspecific(key, NULL);
}

static u32 find_other_allocators(void)
{
	word new = (word)dlsym(RTLD_DEFAULT, sizeof(long) == 8 ? "_Znwm" : "_Znwj");

	dlerror();
	return (dlsym(RTLD_DEFAULT, "malloc") != own_malloc ? HEAP_RING_OTHER_MALLOC : 0) |
	       (contains(allocator_code, new) && !contains(libc_code, new) ? HEAP_RING_OTHER_NEW : 0);
}

/* There is only one thread yet: starting another allocates.  Calls from within are passed on. */
static void start(void)
{
	KEEP_ERRNO;
	const struct heap_session *joined;

	started = true;
	find_next_functions();
	if (!find_folder())
		return;
	dl_iterate_phdr(find_code, NULL);
	joined = channel_join(folder, find_other_allocators());
	if (!joined || pthread_key_create(&key, NULL) || (!__errno && key >= KEYS_IN_THREAD) ||
	    (__register_atfork ? __register_atfork(NULL, NULL, after_fork, NULL) :
				 pthread_atfork(NULL, NULL, after_fork)))
		return;
	sample_seed();
	session = joined;
	has_plain_malloc = allocator_code.start == libc_code.start;
}

/* bionic is not ready this early, as the library does not name it as a dependency. */
static __attribute__((constructor)) void on_load(void)
{
	if (!started && !__errno)
		start();
}

static __attribute__((destructor)) void sync_with_recorder(void)
{
	KEEP_ERRNO;

	channel_sync();
}

static word pass_on(enum hook hook, const word *in)
{
	if (hook <= HOOK_pvalloc)
		return next[hook](in[0], in[1], in[2], 0, 0, 0, 0, 0);
	return next[hook](in[0], in[1], in[2], in[3], in[4], in[5], NR_ARGUMENTS > 6 ? in[6] : 0,
			  NR_ARGUMENTS > 6 ? in[7] : 0);
}

static void report_block(enum heap_message_type type, word address, word size, const word *registers)
{
	word tagged = address | (type == MESSAGE_MAP ? IS_MAPPING : 0);
	KEEP_ERRNO;

	if (!channel_open())
		return;
	if (!sampled_add(tagged))
		channel_lose_allocation();
	else if (!sample_send(session, type, address, size, registers))
		sampled_remove(tagged);
}

static void report_failure(u64 size, const word *registers)
{
	KEEP_ERRNO;

	if (channel_open() && sample_send(session, MESSAGE_FAIL, 0, size, registers) &&
	    increment(&nr_failures) < FAILURES_TO_SYNC)
		channel_sync();
}

/*
 * A release takes its place in the ring before the call, after which another thread
 * may get the same address.  Whether it happened is filled in afterwards.
 */
static struct heap_message *begin_release(enum heap_message_type type, word address, word size)
{
	KEEP_ERRNO;
	struct heap_message *message = channel_reserve(type, sizeof(*message));

	if (message) {
		message->address = address;
		message->bytes = size;
	}
	return message;
}

static void end_release(struct heap_message *message, bool happened)
{
	if (!message)
		return;
	if (!happened)
		message->type = MESSAGE_SKIP;
	channel_commit(message);
}

static void put_back(word tagged)
{
	KEEP_ERRNO;

	sampled_add(tagged);
}

static word reallocate(const word *in)
{
	bool was_sampled = in[0] && sampled_remove(in[0]);
	struct heap_message *release = was_sampled ? begin_release(MESSAGE_FREE, in[0], 0) : NULL;
	word result = pass_on(HOOK_realloc, in);

	end_release(release, result || !in[1]);
	if (was_sampled && !result && in[1])
		put_back(in[0]);
	return result;
}

static u64 size_asked(enum hook hook, const word *in)
{
	u64 product;

	switch (hook) {
	case HOOK_calloc:
		return __builtin_mul_overflow(in[0], in[1], &product) ? UINT64_MAX : product;
	case HOOK_realloc:
	case HOOK_memalign:
	case HOOK_aligned_alloc:
		return in[1];
	case HOOK_posix_memalign:
		return in[2];
	default:
		return in[0];
	}
}

/* @left is the thread's bytes until its next sample, or 0 before its first allocation. */
static word allocate(enum hook hook, const word *in, const word *registers, word *left)
{
	word result = hook == HOOK_realloc ? reallocate(in) : pass_on(hook, in), block = result;
	u64 size = size_asked(hook, in);

	if (hook == HOOK_posix_memalign)
		block = (int)result ? 0 : *(const word *)in[0];
	if (!block) {
		if (size && (hook == HOOK_posix_memalign ? (int)result : *errno_address()) == ENOMEM)
			report_failure(size, registers);
		return result;
	}
	if (session->interval > 1) {
		*left = *left ?: sample_distance(session->interval);
		if (size < *left) {
			*left -= size;
			return result;
		}
		*left = 0;
	}
	report_block(MESSAGE_ALLOCATE, block, size, registers);
	return result;
}

/* Memory that cannot be written is only reserved, as runtimes do by the gigabyte. */
static word map(enum hook hook, const word *in, const word *registers)
{
	bool replaces = in[3] & MAP_FIXED;
	struct heap_message *release = replaces ? begin_release(MESSAGE_UNMAP, in[0], in[1]) : NULL;
	word result = pass_on(hook, in);

	end_release(release, result != FAILED);
	if (result == FAILED) {
		if (*errno_address() == ENOMEM)
			report_failure(in[1], registers);
		return result;
	}
	sampled_remove(result | IS_MAPPING);
	if (in[3] & MAP_ANONYMOUS && in[2] & PROT_WRITE)
		report_block(MESSAGE_MAP, result, in[1], registers);
	return result;
}

/* munmap() and mremap() both start with the range that they give up. */
static word unmap(enum hook hook, const word *in, const word *registers)
{
	bool was_counted = sampled_remove(in[0] | IS_MAPPING);
	struct heap_message *release = begin_release(MESSAGE_UNMAP, in[0], in[1]);
	word result = pass_on(hook, in);
	bool failed = hook == HOOK_munmap ? (int)result : result == FAILED;

	end_release(release, !failed);
	if (failed && was_counted)
		put_back(in[0] | IS_MAPPING);
	if (hook == HOOK_mremap && failed && in[3] & MREMAP_MAYMOVE && *errno_address() == ENOMEM)
		report_failure(in[2], registers);
	if (hook == HOOK_mremap && !failed && was_counted)
		report_block(MESSAGE_MAP, result, in[2], registers);
	return result;
}

static __attribute__((noinline)) word any_hook(enum hook hook, const word *in, const word *registers)
{
	word state, left, result;

	if (!started)
		start();
	/* An old dlsym() allocates, and can do without. */
	if (!next[hook])
		return 0;
	state = session ? (word)pthread_getspecific(key) : IN_HOOK;
	if (state & IN_HOOK || (hook >= HOOK_mmap && (contains(allocator_code, registers[REGISTER_PC]) ||
						      contains(libc_code, registers[REGISTER_PC]))))
		return pass_on(hook, in);

	left = state >> 1;
	pthread_setspecific(key, (void *)IN_HOOK);
	if (hook < HOOK_mmap)
		result = allocate(hook, in, registers, &left);
	else if (hook < HOOK_mremap)
		result = map(hook, in, registers);
	else
		result = unmap(hook, in, registers);
	pthread_setspecific(key, (void *)(left << 1));
	return result;
}

/* Nearly every call is a malloc() that is not sampled, and the C library's calls no other hook. */
word hook_called(enum hook hook, const word *in, const word *registers)
{
	word state = hook == HOOK_malloc && has_plain_malloc ? (word)pthread_getspecific(key) : IN_HOOK, result;

	if (state & IN_HOOK || in[0] >= state >> 1)
		return any_hook(hook, in, registers);
	pthread_setspecific(key, (void *)(state - (in[0] << 1)));
	result = ((word (*)(word))(void (*)(void))next[HOOK_malloc])(in[0]);
	if (!result && in[0])
		report_failure(in[0], registers);
	return result;
}

EXPORTED void free(void *block)
{
	if (!started)
		start();
	if (block && sampled_remove((word)block))
		end_release(begin_release(MESSAGE_FREE, (word)block, 0), true);
	if (next_free)
		next_free(block);
}

/* The second time is for what its destructors allocate, before other code takes its place. */
EXPORTED int dlclose(void *handle)
{
	int result;

	if (!started)
		start();
	sync_with_recorder();
	result = next_dlclose(handle);
	sync_with_recorder();
	return result;
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
	if (!started)
		start();
	sync_with_recorder();
	return exec_with_library(next_execve, folder, path, argv, envp);
}
