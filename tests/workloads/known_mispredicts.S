/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 400,000 trips through an indirect jump that changes its target every fourth time: 100,000
 * mispredicts for a predictor that knows only the last target. In the lab the blocks at "left"
 * and "right" take 3 cycles, or 3 + 20 in the quarter of trips that follow a mispredict.
 * 3,200,006 instructions in all, of which 200,000 are locked.
 */
	.globl	_start, dispatch, left, right
	.type	_start, @function
_start:
	mov	$399999, %ecx
	lea	left(%rip), %rsi
	lea	right(%rip), %rdi
1:	mov	%rsi, %rax
	test	$4, %ecx
	cmovnz	%rdi, %rax
	nop
dispatch:
	jmp	*%rax
left:
	nop
	dec	%ecx
	jns	1b
	mov	$60, %eax
	xor	%edi, %edi
	syscall
right:
	lock incl cell(%rip)
	dec	%ecx
	jns	1b
	ud2
	.size	_start, . - _start

	.lcomm	cell, 4
	.section .note.GNU-stack, "", @progbits
