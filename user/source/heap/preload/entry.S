/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each allocating function saves its caller's registers, which C cannot do, and
 * goes on in hook_called().  So a sample's stack starts in the caller, and
 * unwinding it needs nothing of this library.
 */
#include "source/heap/preload/entry.h"

	.text

#if defined(__x86_64__)

.macro jump number
	mov	$\number, %eax
	jmp	enter
.endm

.macro save_and_call
	sub	$184, %rsp		/* 17 registers and 6 arguments */
	.cfi_adjust_cfa_offset 184
	mov	%rbx, 3*8(%rsp)
	mov	%rbp, 6*8(%rsp)
	lea	192(%rsp), %r10
	mov	%r10, 7*8(%rsp)
	mov	%r12, 12*8(%rsp)
	mov	%r13, 13*8(%rsp)
	mov	%r14, 14*8(%rsp)
	mov	%r15, 15*8(%rsp)
	mov	184(%rsp), %r10
	mov	%r10, 16*8(%rsp)
	mov	%rdi, 17*8(%rsp)
	mov	%rsi, 18*8(%rsp)
	mov	%rdx, 19*8(%rsp)
	mov	%rcx, 20*8(%rsp)
	mov	%r8, 21*8(%rsp)
	mov	%r9, 22*8(%rsp)
	mov	%eax, %edi
	lea	17*8(%rsp), %rsi
	mov	%rsp, %rdx
	call	hook_called
	add	$184, %rsp
	.cfi_adjust_cfa_offset -184
	ret
.endm

#elif defined(__i386__)

.macro jump number
	mov	$\number, %eax
	jmp	enter
.endm

.macro save_and_call
	sub	$60, %esp		/* 3 parameters, 9 registers, and alignment */
	.cfi_adjust_cfa_offset 60
	lea	12(%esp), %edx
	lea	64(%esp), %ecx
	mov	%eax, (%esp)
	mov	%ecx, 4(%esp)
	mov	%edx, 8(%esp)
	mov	%ebx, 3*4(%edx)
	mov	%ecx, 4*4(%edx)
	mov	%ebp, 5*4(%edx)
	mov	%esi, 6*4(%edx)
	mov	%edi, 7*4(%edx)
	mov	60(%esp), %ecx
	mov	%ecx, 8*4(%edx)
	call	hook_called
	add	$60, %esp
	.cfi_adjust_cfa_offset -60
	ret
.endm

#elif defined(__aarch64__)

.macro jump number
	mov	w9, #\number
	b	enter
.endm

.macro save_and_call
	mov	x10, sp
	sub	sp, sp, #320		/* 33 registers, 6 arguments, and alignment */
	.cfi_def_cfa_offset 320
	stp	x19, x20, [sp, #19*8]
	stp	x21, x22, [sp, #21*8]
	stp	x23, x24, [sp, #23*8]
	stp	x25, x26, [sp, #25*8]
	stp	x27, x28, [sp, #27*8]
	stp	x29, x30, [sp, #29*8]
	.cfi_rel_offset x30, 30*8
	stp	x10, x30, [sp, #31*8]
	stp	x0, x1, [sp, #33*8]
	stp	x2, x3, [sp, #35*8]
	stp	x4, x5, [sp, #37*8]
	mov	w0, w9
	add	x1, sp, #33*8
	mov	x2, sp
	bl	hook_called
	ldr	x30, [sp, #30*8]
	.cfi_restore x30
	add	sp, sp, #320
	.cfi_def_cfa_offset 0
	ret
.endm

#else

	.syntax	unified
	.arm
	.cfi_sections .debug_frame

.macro jump number
	mov	ip, #\number
	b	enter
.endm

.macro save_and_call
	.fnstart
	push	{r0-r3}			/* next to the arguments that are on the stack */
	.pad	#16
	add	r1, sp, #16
	push	{r1, r2, lr}		/* as r13, r14 and r15 */
	.save	{lr}
	.pad	#8
	push	{r0-r12}
	.pad	#52
	mov	r0, ip
	add	r1, sp, #64
	mov	r2, sp
	bl	hook_called
	ldr	lr, [sp, #60]
	add	sp, sp, #80
	bx	lr
	.fnend
.endm

/* Unwind tables refer to these only to have them linked in.  No exception passes here. */
	.globl	__aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
	.hidden	__aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
__aeabi_unwind_cpp_pr0:
__aeabi_unwind_cpp_pr1:

#endif

.macro hook number, name
	.globl	\name
	.type	\name, %function
\name:
	.cfi_startproc
	jump	\number
	.cfi_endproc
	.size	\name, . - \name
.endm

	.hidden	hook_called, own_malloc
	.globl	own_malloc
	.type	own_malloc, %function
	.set	own_malloc, malloc

#define DEFINE_HOOK(number, name) hook number, name;
FOR_EACH_HOOK(DEFINE_HOOK)

	.type	enter, %function
enter:
	.cfi_startproc
	save_and_call
	.cfi_endproc
	.size	enter, . - enter

	.section .note.GNU-stack, "", %progbits
