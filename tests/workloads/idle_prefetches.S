/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 200,000 trips that each prefetch a line and never use it. The lines are spread over 128 KiB, or
 * over 16 KiB if there is an argument. A chain of six cycles sets the pace and gives the address,
 * so a fill buffer is always free.
 */
	.globl	_start
	.type	_start, @function
_start:
	mov	$200000, %ecx
	mov	$0x1ffc0, %esi
	cmpl	$1, (%rsp)
	je	trip
	mov	$0x3fc0, %esi
trip:
	imul	$5, %edx, %edx
	add	$32, %edx
	add	$32, %edx
	and	%esi, %edx
	prefetcht0 lines(%rdx)
	dec	%ecx
	jnz	trip
	mov	$60, %eax
	xor	%edi, %edi
	syscall
	.size	_start, . - _start

	.lcomm	lines, 0x20000
	.section .note.GNU-stack, "", @progbits
