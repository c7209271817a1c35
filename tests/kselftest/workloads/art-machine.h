/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For each architecture: an interpreter that keeps the dex pc in a register and says
 * so as ART's does, and a compiled method that spoils the frame pointer, with its CFI.
 * Both call their second argument with their first.
 */
#ifndef WORKLOADS_ART_MACHINE_H
#define WORKLOADS_ART_MACHINE_H

/* Register 0 gets an expression: push "DEX1", drop it, push the register. */
#define DEX_PC_IS_IN(number) \
	".cfi_escape 0x16, 0, 9, 0x0c, 0x44, 0x45, 0x58, 0x31, 0x13, 0x92, " #number ", 0\n"

/* The data of the augmentation "zR": addresses in an FDE are absolute, and one word long. */
#if __SIZEOF_LONG__ == 8
#define ADDRESSES	"\1\4"
#else
#define ADDRESSES	"\1\3"
#endif

#define CALL
#define THUMB_BIT	0

#if defined(__x86_64__)
#define MACHINE		EM_X86_64
#define INTERPRETER	"push %rbx; .cfi_def_cfa_offset 16; .cfi_offset 3, -16; mov %rdx, %rbx\n" \
			DEX_PC_IS_IN(3) "call *%rsi; .cfi_restore 0\n" \
			"pop %rbx; .cfi_def_cfa_offset 8; .cfi_restore 3; ret\n"
/* push %rbp; xor %ebp, %ebp; call *%rsi; pop %rbp; ret */
#define METHOD		"\x55\x31\xed\xff\xd6\x5d\xc3"
/* The alignment of data, the column of the return address, and the first rules. */
#define METHOD_CIE	"\x78\x10" ADDRESSES "\x0c\x07\x08\x90\x01"
#define METHOD_FDE	"\x41\x0e\x10\x86\x02\x45\x0e\x08\xc6"

#elif defined(__i386__)
#undef CALL
#define CALL		__attribute__((regparm(3)))
#define MACHINE		EM_386
#define INTERPRETER	"push %esi; .cfi_def_cfa_offset 8; .cfi_offset 6, -8; mov %ecx, %esi\n" \
			DEX_PC_IS_IN(6) "call *%edx; .cfi_restore 0\n" \
			"pop %esi; .cfi_def_cfa_offset 4; .cfi_restore 6; ret\n"
#define METHOD		"\x55\x31\xed\xff\xd2\x5d\xc3"
#define METHOD_CIE	"\x7c\x08" ADDRESSES "\x0c\x04\x04\x88\x01"
#define METHOD_FDE	"\x41\x0e\x08\x85\x02\x45\x0e\x04\xc5"

#elif defined(__aarch64__)
#define MACHINE		EM_AARCH64
#define INTERPRETER	"stp x22, x30, [sp, #-16]!; .cfi_def_cfa_offset 16\n" \
			".cfi_offset 22, -16; .cfi_offset 30, -8; mov x22, x2\n" \
			DEX_PC_IS_IN(22) "blr x1; .cfi_restore 0; ldp x22, x30, [sp], #16\n" \
			".cfi_def_cfa_offset 0; .cfi_restore 22; .cfi_restore 30; ret\n"
/* stp x29, x30, [sp, #-16]!; mov x29, #0; blr x1; ldp x29, x30, [sp], #16; ret */
#define METHOD		"\xfd\x7b\xbf\xa9\x1d\0\x80\xd2\x20\0\x3f\xd6\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6"
#define METHOD_CIE	"\x78\x1e" ADDRESSES "\x0c\x1f\0"
#define METHOD_FDE	"\x44\x0e\x10\x9d\x02\x9e\x01\x4c\x0e\0\xdd\xde"

#else
#undef THUMB_BIT
#define THUMB_BIT	1
#define MACHINE		EM_ARM
#define INTERPRETER	".cfi_sections .debug_frame\n" \
			"push {r4, lr}; .cfi_def_cfa_offset 8; .cfi_offset 4, -8; .cfi_offset 14, -4\n" \
			"mov r4, r2\n" DEX_PC_IS_IN(4) "blx r1; pop {r4, pc}\n"
/* push {r7, lr}; movs r7, #0; blx r1; pop {r7, pc} */
#define METHOD		"\x80\xb5\0\x27\x88\x47\x80\xbd"
#define METHOD_CIE	"\x7c\x0e" ADDRESSES "\x0c\x0d\0"
#define METHOD_FDE	"\x42\x0e\x08\x87\x02\x8e\x01"
#endif

#endif
