// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "analysis/disassembly.h"

static void loads_stores_and_branches(void **state)
{
	static const struct {
		const char *bytes;
		uint8_t length;
		bool load, store;
		enum branch_kind branch;
	} cases[] = {
		{ "\x48\x8b\x00", 3, true, false, BRANCH_NONE },      /* mov (%rax),%rax */
		{ "\x48\x89\x07", 3, false, true, BRANCH_NONE },      /* mov %rax,(%rdi) */
		{ "\x48\x01\x07", 3, true, true, BRANCH_NONE },	      /* add %rax,(%rdi) */
		{ "\x48\x8d\x04\x07", 4, false, false, BRANCH_NONE }, /* lea (%rdi,%rax),%rax */
		{ "\x0f\x1f\x40\x00", 4, false, false, BRANCH_NONE }, /* nopl 0(%rax) */
		{ "\x0f\x18\x08", 3, false, false, BRANCH_NONE },     /* prefetcht0 (%rax) */
		{ "\x5b", 1, true, false, BRANCH_NONE },	      /* pop %rbx */
		{ "\xc3", 1, true, false, BRANCH_RETURN },
		{ "\xff\x10", 2, true, true, BRANCH_CALL },	     /* call *(%rax) */
		{ "\xff\xe0", 2, false, false, BRANCH_JUMP },	     /* jmp *%rax */
		{ "\x75\xfe", 2, false, false, BRANCH_CONDITIONAL }, /* jne . */
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GArray) code = disassemble_bytes((const uint8_t *)cases[i].bytes,
							   cases[i].length, 64, 0x1000, 0x1000);
		const struct insn *insn = &g_array_index(code, struct insn, 0);

		assert_int_equal(code->len, 1);
		assert_int_equal(insn->op.length, cases[i].length);
		assert_int_equal(insn->op.loads, cases[i].load);
		assert_int_equal(insn->op.stores, cases[i].store);
		assert_int_equal(insn->op.branch, cases[i].branch);
		assert_int_equal(insn->op.has_target ? insn->op.target : 0,
				 cases[i].branch == BRANCH_CONDITIONAL ? 0x1000 : 0);
	}
}

/* The slow ones take 2 or 3 cycles on Intel's cores since Skylake. */
static void moves_between_units_are_slow(void **state)
{
	static const struct {
		const char *bytes;
		uint8_t length, least, most;
	} cases[] = {
		{ "\x66\x0f\x6e\xc6", 4, 2, 3 },     /* movd %esi,%xmm0 */
		{ "\x66\x48\x0f\x7e\xc0", 5, 2, 3 }, /* movq %xmm0,%rax */
		{ "\xc4\xe2\x7d\x78\xc0", 5, 2, 3 }, /* vpbroadcastb %xmm0,%ymm0 */
		{ "\x0f\x28\xc1", 3, 0, 1 },	     /* movaps %xmm1,%xmm0 */
		{ "\x48\x89\xc3", 3, 0, 1 },	     /* mov %rax,%rbx */
		{ "\x66\x0f\x6e\x06", 4, 0, 0 },     /* movd (%rsi),%xmm0: only its load */
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GArray) code = disassemble_bytes((const uint8_t *)cases[i].bytes,
							   cases[i].length, 64, 0, 0);

		assert_in_range(g_array_index(code, struct insn, 0).op.latency, cases[i].least,
				cases[i].most);
	}
}

static void stops_after_the_last_offset_or_at_bad_bytes(void **state)
{
	static const uint8_t bytes[] = { 0x90, 0x75, 0xfd, 0x90, 0x06, 0x90 };
	g_autoptr(GArray) block = disassemble_bytes(bytes, sizeof(bytes), 64, 0x10, 0x11);
	g_autoptr(GArray) all = disassemble_bytes(bytes, sizeof(bytes), 64, 0x10, 0x20);
	g_autoptr(GArray) legacy = disassemble_bytes(bytes, sizeof(bytes), 32, 0x10, 0x20);

	assert_int_equal(block->len, 2);
	assert_int_equal(all->len, 3); /* push %es is gone from 64-bit mode */
	assert_int_equal(legacy->len, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(loads_stores_and_branches),
		cmocka_unit_test(moves_between_units_are_slow),
		cmocka_unit_test(stops_after_the_last_offset_or_at_bad_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
