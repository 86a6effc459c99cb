// SPDX-License-Identifier: GPL-2.0
#include <Zydis/Zydis.h>
#include "block.h"
#include "lab.h"

#define FNV_BASIS 2166136261u
#define FNV_PRIME 16777619u

struct decoded {
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static enum branch branch_kind(const struct decoded *decoded)
{
	bool direct = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (decoded->insn.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return FAR;
	switch (decoded->insn.meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return TAKEN;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return direct ? JUMP : INDIRECT_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return direct ? CALL : INDIRECT_CALL;
	case ZYDIS_CATEGORY_RET:
		return decoded->insn.mnemonic == ZYDIS_MNEMONIC_RET ? RETURN : FAR;
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_SYSRET:
		return FAR;
	default:
		return NO_BRANCH;
	}
}

static void describe_accesses(const struct decoded *decoded, struct insn *insn)
{
	ZydisInstructionCategory category = decoded->insn.meta.category;

	if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP ||
	    category == ZYDIS_CATEGORY_PREFETCH || branch_kind(decoded) == FAR)
		return;
	for (int i = 0; i < decoded->insn.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		    operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
			continue;
		insn->loads |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
		insn->stores |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
	}
	insn->locked = decoded->insn.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
		       (decoded->insn.mnemonic == ZYDIS_MNEMONIC_XCHG && insn->loads);
	insn->streams = decoded->insn.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE |
						    ZYDIS_ATTRIB_HAS_REPNE) ||
			category == ZYDIS_CATEGORY_XSAVE || category == ZYDIS_CATEGORY_XSAVEOPT;
}

/* Code of 32-bit programs that means something else in 64-bit mode has another length there. */
static bool decode(const u8 *bytes, size_t size, struct decoded *decoded)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded->insn,
						   decoded->operands)) &&
	       decoded->insn.length == size;
}

/* From the branch's bytes and place in its page, so that the load address does not matter. */
static u32 branch_site(u64 address, const u8 *bytes, size_t size)
{
	u32 hash = FNV_BASIS ^ address % PAGE_SIZE;

	for (size_t i = 0; i < size; i++)
		hash = (hash * FNV_PRIME) ^ bytes[i];
	hash *= FNV_PRIME;
	return hash ^ hash >> 15;
}

static void add_insn(struct block *block, const struct qemu_insn *source)
{
	struct insn *insn = &block->insns[block->length++];
	struct decoded decoded = { 0 };
	u8 bytes[16];
	size_t size = qemu_insn_bytes(source, bytes);

	insn->offset = block->last = block->size;
	block->size += size;
	block->branch = NO_BRANCH;
	if (!decode(bytes, size, &decoded))
		return;
	describe_accesses(&decoded, insn);
	insn->divides = decoded.insn.mnemonic == ZYDIS_MNEMONIC_DIV ||
			decoded.insn.mnemonic == ZYDIS_MNEMONIC_IDIV;
	block->loads += insn->loads;
	block->stores += insn->stores;
	block->locked += insn->locked;
	block->divides += insn->divides;
	block->halts = decoded.insn.mnemonic == ZYDIS_MNEMONIC_HLT;
	block->branch = branch_kind(&decoded);
	if (block->branch == NO_BRANCH)
		return;
	block->site = branch_site(qemu_insn_address(source), bytes, size);
	if (decoded.insn.raw.imm[0].is_relative)
		block->target = block->size + decoded.insn.raw.imm[0].value.s;
}

struct block *block_decode(const struct qemu_tb *tb)
{
	size_t length = qemu_tb_length(tb);
	struct block *block = arena_block(sizeof(*block) + length * sizeof(struct insn));
	u64 address = qemu_insn_address(qemu_tb_insn(tb, 0));

	block->ring = ring_of(address);
	block->vector = interrupt_vector_at(address);
	for (size_t i = 0; i < length; i++)
		add_insn(block, qemu_tb_insn(tb, i));
	block->most_cycles = block->length + block->loads * memory_longest_stall();
	return block;
}
