/* SPDX-License-Identifier: GPL-2.0 */
/* Loops for findings.sh, which makes up their samples. They are never run. */
.macro function name
	.p2align 7, 0xcc
	.type \name, @function
\name:
.endm

.macro again name
	dec	%r8
	jnz	\name
	ret
	.size \name, . - \name
.endm

	.text
	.globl	main
function main
	ret

function divides
	mov	%r8, %rax
	xor	%edx, %edx
the_div:
	div	%rcx
after_div:
	add	%rdx, %rsi
	again	divides

function divides_floats
the_divss:
	divss	%xmm1, %xmm0
after_divss:
	again	divides_floats

/* 16 slots, which take 4 cycles. The divide is done before the 20 cycles of the multiplies are. */
function overlaps
	vmulss	%xmm2, %xmm1, %xmm3
	.rept	4
	vmulss	%xmm3, %xmm3, %xmm3
	.endr
	vdivss	%xmm2, %xmm1, %xmm0
	.rept	8
	lea	1(%rbp), %rcx
	.endr
	again	overlaps

/* The load is the last instruction of its line. */
function ends_line
	.nops	61
the_last_load:
	mov	(%rdi), %rax
next_line:
	again	ends_line

/* 100 jumps lead to one chain. */
function dispatches
	.rept	100
	.p2align 3
	jmp	the_entrance
	.endr
the_entrance:
	imul	%rax, %rax
after_entrance:
	jmp	*%rdx
	.size	dispatches, . - dispatches

/* The count goes round through memory, by a pointer that is made anew each time. */
function recurs
	lea	count(%rip), %rdi
the_load:
	mov	8(%rdi), %eax
the_imul:
	imul	%eax, %eax
after_imul:
	lea	8(%rdi), %rsi
the_store:
	mov	%eax, (%rsi)
	again	recurs

function busy
	.irp register, rax, rbx, rcx, rdx, rsi, rdi, r9, r10, r11, r12, r13
busy_\register:
	lea	1(%rbp), %\register
	.endr
	again	busy

function searches
	add	$4096, %rdi
the_cmp:
	cmp	(%rdi), %eax
	jne	searches
	ret
	.size searches, . - searches

function widens
	mov	%r8d, (%rdi)
the_wide_load:
	mov	(%rdi), %rdx
after_wide_load:
	again	widens

/* The code does not show that both loads overlap a store. */
function unpacks
	mov	%r8d, (%rdi)
the_low_half:
	mov	(%rsi), %rax
the_high_half:
	mov	8(%rsi), %rdx
the_lookup:
	mov	(%rbx,%r8), %rcx
after_lookup:
	again	unpacks

/* 16 slots, which take 4 cycles. */
function streams
the_stream:
	mov	(%rdi,%r8), %rax
after_stream:
	.rept	13
	lea	1(%rbp), %rcx
	.endr
end_of_streams:
	again	streams

/* The branch does not need the first load, and the second load does. */
function guesses
the_index:
	mov	(%rdi,%r8), %rax
after_index:
	test	%r8b, %sil
the_guess:
	jz	locks
the_entry:
	mov	(%rdx,%rax), %rbx
after_entry:
	again	guesses

function locks
the_lock:
	lock incl (%rdi)
after_lock:
	again	locks

function fills
the_fill:
	rep stosb
	again	fills

function scatters
	add	%rsi, %rdi
the_far_store:
	mov	%r8, (%rdi)
after_far_store:
	again	scatters

/* Its own store always hits L1. */
function spills
	.rept	30
	lea	1(%rbp), %rax
	.endr
the_spill:
	mov	%r8, 8(%rsp)
after_spill:
	again	spills

function prefetches
	add	%rsi, %rdi
the_prefetch:
	prefetcht0 (%rdi)
after_prefetch:
	again	prefetches

function hashes
	imul	%rsi, %rdi
after_hash:
	add	%rdx, %rdi
the_hint:
	prefetcht0 (%rdi)
after_hint:
	again	hashes

function stores
	.irp offset, 0, 64, 128, 192
	mov	%r8, \offset(%rdi)
after_store_\offset:
	.endr
	again	stores

function multiplies
	.irp register, rax, rbx, rcx, rdx, rsi, rdi
	imul	%\register, %\register
after_\register:
	.endr
	again	multiplies

function hops
	jmp	hops
	.size	hops, . - hops

/* 60 instructions of 7 bytes: 27 cycles for the decoders, and 15 from the micro-op cache. */
function decodes
	.rept	15
	.irp register, r9, r10, r11, r12
	add	$1000, %\register
	.endr
	.endr
	again	decodes

/* One block of 6,000 bytes. */
function unrolled
	.rept	1500
	lea	1(%rbp), %rax
	.endr
the_late_div:
	div	%rcx
after_late_div:
	again	unrolled

function serialises
	cpuid
after_cpuid:
	again	serialises

	.bss
count:	.zero	16
	.section .note.GNU-stack, "", @progbits
