// SPDX-License-Identifier: GPL-2.0
#include "analysis/disassembly.h"

#include <Zydis/Zydis.h>

static enum branch_kind branch_kind(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return BRANCH_CONDITIONAL;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return BRANCH_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return BRANCH_CALL;
	case ZYDIS_CATEGORY_RET:
		return BRANCH_RETURN;
	default:
		return BRANCH_NONE;
	}
}

static bool touches_memory(const ZydisDecodedInstruction *decoded,
			   const ZydisDecodedOperand *operand)
{
	ZydisInstructionCategory category = decoded->meta.category;

	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN && category != ZYDIS_CATEGORY_WIDENOP &&
	       category != ZYDIS_CATEGORY_NOP && category != ZYDIS_CATEGORY_PREFETCH;
}

static void classify(struct insn *insn, const ZydisDecodedInstruction *decoded,
		     const ZydisDecodedOperand *operands)
{
	insn->length = decoded->length;
	insn->branch = branch_kind(decoded);
	g_strlcpy(insn->mnemonic, ZydisMnemonicGetString(decoded->mnemonic),
		  sizeof(insn->mnemonic));
	for (const ZydisDecodedOperand *at = operands; at < operands + decoded->operand_count;
	     at++) {
		if (touches_memory(decoded, at)) {
			insn->is_load |= !!(at->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
			insn->is_store |= !!(at->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
		} else if (at->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && at->imm.is_relative) {
			insn->has_target = true;
			insn->target = insn->offset + decoded->length + at->imm.value.s;
		}
	}
}

static void formatter_init(ZydisFormatter *formatter)
{
	static const ZydisFormatterProperty turned_off[] = {
		ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,
		ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING,
		ZYDIS_FORMATTER_PROP_IMM_PADDING,
	};

	ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < G_N_ELEMENTS(turned_off); i++)
		ZydisFormatterSetProperty(formatter, turned_off[i], ZYAN_FALSE);
	ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE);
}

GArray *disassemble_bytes(const uint8_t *code, size_t size, unsigned int bits, uint64_t first,
			  uint64_t last)
{
	GArray *insns = g_array_new(FALSE, FALSE, sizeof(struct insn));
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisFormatter formatter;
	ZydisDecoder decoder;

	if (bits == 64)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
	formatter_init(&formatter);
	for (size_t at = 0; at < size && at <= last - first; at += decoded.length) {
		struct insn insn = { .offset = first + at };

		if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code + at, size - at, &decoded,
						       operands)))
			break;
		classify(&insn, &decoded, operands);
		ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
						decoded.operand_count_visible, insn.text,
						sizeof(insn.text), insn.offset, NULL);
		g_array_append_val(insns, insn);
	}
	return insns;
}

GArray *disassemble(struct binary *binary, uint64_t first, uint64_t last)
{
	unsigned int bits = binary_x86_bits(binary);
	g_autofree uint8_t *code = NULL;
	size_t size = 0;

	if (bits && first <= last && last - first < DISASSEMBLY_MAX_BYTES) {
		size = last - first + ZYDIS_MAX_INSTRUCTION_LENGTH;
		code = g_malloc(size);
		size = binary_code(binary, first, code, size);
	}
	return disassemble_bytes(code, size, bits, first, last);
}
