/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that entry.S defines, and how it hands a call to C. */
#ifndef SOURCE_HEAP_PRELOAD_ENTRY_H
#define SOURCE_HEAP_PRELOAD_ENTRY_H

#define FOR_EACH_HOOK(X)							\
	X(0, malloc) X(1, calloc) X(2, realloc) X(3, posix_memalign)		\
	X(4, memalign) X(5, aligned_alloc) X(6, valloc) X(7, pvalloc)		\
	X(8, mmap) X(9, mmap64) X(10, mremap) X(11, munmap)

#ifndef __ASSEMBLER__

#include "recording/record.h"

#define HOOK_NUMBER(number, name) HOOK_##name = (number),
enum hook { FOR_EACH_HOOK(HOOK_NUMBER) NR_HOOKS };

/* A 64-bit offset makes mmap() take up to 8 words. */
#define NR_ARGUMENTS (sizeof(long) == 8 ? 6 : 8)

#if defined(__x86_64__)
enum { OWN_ABI = ABI_X86_64, REGISTER_SP = 7, REGISTER_PC = 16, SAVED_REGISTERS = 0x1f0c8 };
#elif defined(__i386__)
enum { OWN_ABI = ABI_I386, REGISTER_SP = 4, REGISTER_PC = 8, SAVED_REGISTERS = 0x1f8 };
#elif defined(__aarch64__)
enum { OWN_ABI = ABI_ARM64, REGISTER_SP = 31, REGISTER_PC = 32 };
#define SAVED_REGISTERS 0x1bff80000
#else
enum { OWN_ABI = ABI_ARM, REGISTER_SP = 13, REGISTER_PC = 15, SAVED_REGISTERS = 0xaff0 };
#endif

/* @in are the arguments.  @registers are the caller's, as enum abi orders them: only SAVED_REGISTERS. */
uintptr_t hook_called(enum hook hook, const uintptr_t *in, const uintptr_t *registers);

/* This library's malloc(), whichever one the program uses. */
__attribute__((visibility("hidden"))) void own_malloc(void);

#endif
#endif
