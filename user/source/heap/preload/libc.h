/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the library asks of the C library.  One binary serves glibc, musl and
 * bionic from Android 7 on, so it uses none of their headers and names no version.
 */
#ifndef SOURCE_HEAP_PRELOAD_LIBC_H
#define SOURCE_HEAP_PRELOAD_LIBC_H

#include <asm/unistd.h>
#include <linux/elf.h>
#include <linux/errno.h>
#include <linux/fcntl.h>
#include <linux/mman.h>

#include "base/types.h"

#define WEAK		__attribute__((weak))
#define EXPORTED	__attribute__((visibility("default")))

#define SMALLEST_PAGE	4096
#define PATH_SIZE	256

/* Either thread may be the other side, so every access is ordered. */
#define load(pointer)		__atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define store(pointer, value)	__atomic_store_n(pointer, value, __ATOMIC_RELEASE)
#define increment(pointer)	__atomic_fetch_add(pointer, 1, __ATOMIC_RELAXED)
#define exchange_if(pointer, expected, value) \
	__atomic_compare_exchange_n(pointer, expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)

struct symbol_info {
	const char *file;
	void *others[3];
};

struct object_info {
	uintptr_t bias;
	const char *name;
#ifdef __LP64__
	const Elf64_Phdr *segments;
#else
	const Elf32_Phdr *segments;
#endif
	u16 nr_segments;
};

int *__errno_location(void) WEAK;
int *__errno(void) WEAK;		/* only bionic has it */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
		      void *object) WEAK;
int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) WEAK;

int dladdr(const void *address, struct symbol_info *info);
char *dlerror(void);
void *dlsym(void *handle, const char *name);
int dl_iterate_phdr(int (*visit)(struct object_info *info, size_t size, void *context), void *context);
unsigned long getauxval(unsigned long type);
void *pthread_getspecific(unsigned int key);
int pthread_key_create(unsigned int *key, void (*destructor)(void *value));
uintptr_t pthread_self(void);
int pthread_setspecific(unsigned int key, const void *value);
/* Unlike open() and the others, it is no cancellation point, and nobody replaces it. */
long syscall(long number, ...);

static inline int *errno_address(void)
{
	return __errno ? __errno() : __errno_location();
}

static inline void restore_errno(const int *saved)
{
	*errno_address() = *saved;
}

/* Until the end of the scope. */
#define KEEP_ERRNO CLEANUP(restore_errno) __attribute__((unused)) const int saved_errno = *errno_address()

static inline int open_file(const char *path, int flags)
{
	return (int)syscall(__NR_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NONBLOCK, 0600);
}

/* Anonymous memory if @fd is -1.  Returns NULL if it fails. */
static inline void *map_memory(size_t size, int protection, int fd)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
#ifdef __NR_mmap2
	long address = syscall(__NR_mmap2, NULL, size, protection, flags, fd, 0L);
#else
	long address = syscall(__NR_mmap, NULL, size, protection, flags, fd, 0L);
#endif

	return address == -1 ? NULL : (void *)address;
}

/* Returns the end of the copy, where its NUL is. */
static inline char *copy_text(char *to, const char *from)
{
	while ((*to = *from++))
		to++;
	return to;
}

/* Returns what follows @prefix in @text, or NULL. */
static inline const char *skip_prefix(const char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

#endif
