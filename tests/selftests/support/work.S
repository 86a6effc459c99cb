/* SPDX-License-Identifier: GPL-2.0 */
/* work.h describes these. */

.macro label name
	.globl \name
\name:
.endm

	.text
label spin
	movabs $0x0123456789abcdef, %r9
	movq %r9, %xmm7
label spin_loop
	.rept 98
	add %rdx, %rax
	.endr
	dec %rdi
	jnz spin_loop
label spin_end
	ret

label load
label load_loop
	mov (%rsi), %rax
	dec %rdi
	jnz load_loop
	ret

.macro hopper name
label \name
1:	nop
2:	jmp 3f
	ud2
3:	.rept 60
	imul %rax, %rax
	.endr
4:	jmp 5f
	ud2
5:	dec %rdi
6:	jnz 1b
	ret
	.section .data.rel.ro
	.balign 8
label \name\()_from
	.quad 2b, 4b, 6b
label \name\()_to
	.quad 3b, 5b, 1b
	.text
.endm

	hopper hop
	hopper hop_elsewhere

	.section .note.GNU-stack, "", @progbits
