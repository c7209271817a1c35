// SPDX-License-Identifier: GPL-2.0
#include "source/heap/libraries.h"

/* The build names the files that it has made. */
#ifdef PRELOAD_32
#define CONTENTS_32 ".incbin \"" PRELOAD_32 "\"\n"
#else
#define CONTENTS_32 ""
#endif

#ifdef PRELOAD_64
#define CONTENTS_64 ".incbin \"" PRELOAD_64 "\"\n"
#else
#define CONTENTS_64 ""
#endif

/* On arm64, local labels of one section would share one entry of the GOT. */
__asm__(".pushsection .rodata\n"
	".globl heap_library_32, heap_library_64, heap_libraries_end\n"
	"heap_library_32:\n" CONTENTS_32
	"heap_library_64:\n" CONTENTS_64
	"heap_libraries_end:\n"
	".popsection");

extern const u8 heap_library_32[], heap_library_64[], heap_libraries_end[];

struct bytes heap_library(unsigned int bits)
{
	const u8 *start = bits == 32 ? heap_library_32 : heap_library_64;
	const u8 *end = bits == 32 ? heap_library_64 : heap_libraries_end;

	return (struct bytes){ start, (uintptr_t)end - (uintptr_t)start };
}
