/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sweeps three arrays, one load a line. Each is too large for the level above the one that it is
 * named after, so with LRU caches every load after the first sweep comes from that level:
 *
 *   load       size     sweeps   loads     from its level   trip in the lab
 *   l2_load    256 KiB  101      413,696   409,600          4 + 14
 *   l3_load    2 MiB    5        163,840   131,072          4 + 60
 *   dram_load  10 MiB   2        327,680   327,680          4 + 240
 *
 * First sweeps come from DRAM, which makes 364,544 such loads and 905,216 loads in all.
 */
	.macro	sweep name, size, sweeps
	.local	\name\()_array
	.comm	\name\()_array, \size, 4096
	.globl	\name\()_load
	mov	$\sweeps, %edx
1:	lea	\name\()_array(%rip), %rsi
	mov	$\size / 64, %ecx
\name\()_load:
	mov	(%rsi), %rax
	add	$64, %rsi
	dec	%ecx
	jnz	\name\()_load
	dec	%edx
	jnz	1b
	.endm

	.globl	_start
	.type	_start, @function
_start:
	sweep	l2, 0x40000, 101
	sweep	l3, 0x200000, 5
	sweep	dram, 0xa00000, 2
	mov	$60, %eax
	xor	%edi, %edi
	syscall
	.size	_start, . - _start

	.section .note.GNU-stack, "", @progbits
