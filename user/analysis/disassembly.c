// SPDX-License-Identifier: GPL-2.0
#include "analysis/disassembly.h"

#include <Zydis/Zydis.h>
#include <glib.h>

#include "base/each.h"

#define DIVIDE_LATENCY	 14
#define CROSSING_LATENCY 3
#define STRING_LATENCY	 20 /* for its microcode to start, however little it moves */

/*
 * By the start of the mnemonic, less AVX's "v". They are round figures for Intel's cores since
 * Skylake, and serve only to tell which instructions can hold up which. Any other takes one cycle.
 */
static const struct {
	const char *prefix;
	uint8_t cycles;
} latencies[] = {
	/* clang-format off */
	{ "div", DIVIDE_LATENCY }, { "idiv", DIVIDE_LATENCY }, { "sqrt", DIVIDE_LATENCY },
	{ "fdiv", DIVIDE_LATENCY }, { "fsqrt", DIVIDE_LATENCY },
	{ "gather", 20 }, { "pgather", 20 }, { "pmulld", 10 }, { "pcmpistr", 10 }, { "dpp", 10 },
	{ "round", 8 }, { "hadd", 6 }, { "cvt", 6 }, { "pclmul", 6 }, { "pmul", 5 }, { "pmadd", 5 },
	{ "adds", 4 }, { "addp", 4 }, { "subs", 4 }, { "subp", 4 }, { "mul", 4 },
	{ "min", 4 }, { "max", 4 }, { "rcp", 4 }, { "rsqrt", 4 }, { "aes", 4 }, { "fm", 4 },
	{ "fnm", 4 }, { "fadd", 3 }, { "fsub", 3 }, { "imul", 3 }, { "popcnt", 3 }, { "lzcnt", 3 },
	{ "tzcnt", 3 }, { "bsf", 3 }, { "bsr", 3 }, { "crc32", 3 }, { "pdep", 3 }, { "pext", 3 },
	{ "shld", 3 }, { "shrd", 3 }, { "comis", 3 }, { "ucomis", 3 }, { "pmovmsk", 3 },
	{ "movmsk", 3 }, { "ptest", 3 }, { "perm", 3 }, { "extract", 3 }, { "insert", 3 },
	{ "broadcast", 3 }, { "pbroadcast", 3 },
	/* clang-format on */
};

static unsigned int latency_of(ZydisMnemonic mnemonic)
{
	static uint8_t known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
	const char *name = ZydisMnemonicGetString(mnemonic);

	if (known[mnemonic])
		return known[mnemonic];
	known[mnemonic] = 1;
	for_each_of(row, latencies, G_N_ELEMENTS(latencies))
		if (g_str_has_prefix(name + (*name == 'v'), row->prefix))
			known[mnemonic] = row->cycles;
	return known[mnemonic];
}

static unsigned int number_of(ZydisRegister reg)
{
	const ZydisRegister whole =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

	switch (ZydisRegisterGetClass(reg)) {
	case ZYDIS_REGCLASS_GPR8 ... ZYDIS_REGCLASS_GPR64:
		return ZydisRegisterGetId(whole);
	case ZYDIS_REGCLASS_XMM ... ZYDIS_REGCLASS_ZMM:
		return REGISTER_VECTORS + ZydisRegisterGetId(reg);
	case ZYDIS_REGCLASS_MASK:
		return REGISTER_MASKS + ZydisRegisterGetId(reg);
	case ZYDIS_REGCLASS_FLAGS:
		return REGISTER_FLAGS;
	case ZYDIS_REGCLASS_X87:
		return REGISTER_X87;
	default:
		return NO_REGISTER;
	}
}

static void add_register(struct operation *op, const ZydisDecodedOperand *operand)
{
	const unsigned int number = number_of(operand->reg.value);

	/* The stack engine moves %rsp for a push, pop, call or return before they execute. */
	if (number == NO_REGISTER || (op->pushed && number == REGISTER_RSP))
		return;
	/* A cmov keeps the old value if it does not write. */
	if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ||
	    (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE && number != REGISTER_FLAGS))
		op->reads |= 1ULL << number;
	if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		op->writes |= 1ULL << number;
}

static void add_memory(struct operation *op, const ZydisDecodedInstruction *decoded,
		       const ZydisDecodedOperand *operand, uint64_t next)
{
	const ZydisInstructionCategory category = decoded->meta.category;

	if (category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP)
		return;
	op->prefetches = category == ZYDIS_CATEGORY_PREFETCH;
	if (operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN && !op->prefetches) {
		op->loads |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
		op->stores |= !!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
	}
	/* Of two, as in call *(%rax), the one that is written out comes first. */
	if (op->size)
		return;
	op->size = MIN(operand->size / 8, UINT8_MAX);
	op->base = number_of(operand->mem.base);
	op->index = number_of(operand->mem.index);
	op->scale = operand->mem.scale;
	op->displacement = operand->mem.disp.value;
	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		op->displacement += next;
	else if (op->pushed > 0 && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
		op->displacement = -op->pushed;
}

static unsigned int register_in(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand->reg.value) :
							      NO_REGISTER;
}

static void find_move(struct operation *op, const ZydisDecodedInstruction *decoded,
		      const ZydisDecodedOperand *operands)
{
	const bool constant = decoded->operand_count_visible > 1 &&
			      operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	op->destination = register_in(&operands[0]);
	op->source = decoded->operand_count_visible > 1 ? register_in(&operands[1]) : NO_REGISTER;
	op->immediate = constant ? operands[1].imm.value.s : 0;
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_LEA:
		op->move = MOVE_ADDRESS;
		break;
	case ZYDIS_MNEMONIC_PUSH:
		op->source = op->destination;
		op->move = MOVE_STORE;
		break;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSXD:
		op->move = op->stores ? MOVE_STORE : op->loads ? MOVE_LOAD : MOVE_SUM;
		break;
	case ZYDIS_MNEMONIC_SUB:
		op->immediate = -(uint64_t)op->immediate;
		G_GNUC_FALLTHROUGH;
	case ZYDIS_MNEMONIC_ADD:
		op->source = op->destination;
		op->move = constant && !op->stores ? MOVE_SUM : MOVE_NONE;
		break;
	default:
		break;
	}
}

static void find_kind(struct operation *op, const ZydisDecodedInstruction *decoded)
{
	static const enum branch_kind branches[ZYDIS_CATEGORY_MAX_VALUE + 1] = {
		[ZYDIS_CATEGORY_COND_BR] = BRANCH_CONDITIONAL,
		[ZYDIS_CATEGORY_UNCOND_BR] = BRANCH_JUMP,
		[ZYDIS_CATEGORY_CALL] = BRANCH_CALL,
		[ZYDIS_CATEGORY_RET] = BRANCH_RETURN,
	};
	const ZydisInstructionCategory category = decoded->meta.category;

	op->branch = branches[category];
	if (category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_CALL)
		op->pushed = decoded->stack_width / 8;
	if (category == ZYDIS_CATEGORY_POP || category == ZYDIS_CATEGORY_RET)
		op->pushed = -decoded->stack_width / 8;
	op->repeats = decoded->attributes &
		      (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
	op->latency = op->repeats ? STRING_LATENCY : latency_of(decoded->mnemonic);
	op->divides = op->latency == DIVIDE_LATENCY;
}

/* What depends on the operands as well as on the mnemonic. */
static void refine(struct operation *op, const ZydisDecodedInstruction *decoded,
		   const ZydisDecodedOperand *operands)
{
	const ZydisDecodedOperand *last = &operands[MAX(decoded->operand_count_visible, 2) - 1];
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);

	op->locked = decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
		     decoded->mnemonic == ZYDIS_MNEMONIC_MFENCE ||
		     (decoded->mnemonic == ZYDIS_MNEMONIC_XCHG && op->loads);
	/* A load needs no unit of its own. Not every core's renamer does a move between registers. */
	if (op->loads && !op->stores &&
	    (decoded->meta.category == ZYDIS_CATEGORY_DATAXFER || op->pushed))
		op->latency = 0;
	/* A move between a general and a vector register crosses from one unit to the other. */
	if (decoded->meta.category == ZYDIS_CATEGORY_DATAXFER && register_in(last) != NO_REGISTER &&
	    register_in(operands) != NO_REGISTER &&
	    (register_in(operands) < REGISTER_VECTORS) != (register_in(last) < REGISTER_VECTORS))
		op->latency = CROSSING_LATENCY;
	/* xor %eax,%eax waits for nothing. */
	if (register_in(last) != NO_REGISTER && register_in(last - 1) != NO_REGISTER &&
	    last->reg.value == last[-1].reg.value &&
	    (strstr(name, "xor") || decoded->mnemonic == ZYDIS_MNEMONIC_SUB))
		op->reads = op->latency = 0;
	/* Intel's optimization manual, "Macro-Fusion": not with both memory and an immediate. */
	op->fuses = !op->stores && !(op->loads && last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) &&
		    g_strv_contains((const char *[]){ "cmp", "test", "add", "sub", "and", "inc",
						      "dec", NULL },
				    name);
}

static struct operation describe(const ZydisDecodedInstruction *decoded,
				 const ZydisDecodedOperand *operands, uint64_t offset)
{
	struct operation op = { .base = NO_REGISTER,
				.index = NO_REGISTER,
				.length = decoded->length };

	find_kind(&op, decoded);
	for_each_of(operand, operands, decoded->operand_count) {
		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
			add_register(&op, operand);
		} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			add_memory(&op, decoded, operand, offset + op.length);
		} else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
			   operand->imm.is_relative) {
			op.has_target = true;
			op.target = offset + op.length + operand->imm.value.s;
		}
	}
	find_move(&op, decoded, operands);
	refine(&op, decoded, operands);
	return op;
}

static bool decode(const uint8_t *code, size_t size, unsigned int bits,
		   ZydisDecodedInstruction *decoded, ZydisDecodedOperand *operands)
{
	ZydisDecoder decoder;

	if (bits == 64)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	else
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
	return size &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, decoded, operands));
}

struct operation operation_at(struct binary *binary, uint64_t offset)
{
	const unsigned int bits = binary_x86_bits(binary);
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	uint8_t code[MAX_INSTRUCTION_BYTES];

	if (!bits || !decode(code, binary_code(binary, offset, code, sizeof(code)), bits, &decoded,
			     operands))
		return (struct operation){ .base = NO_REGISTER, .index = NO_REGISTER };
	return describe(&decoded, operands, offset);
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

	formatter_init(&formatter);
	for (size_t at = 0; at < size && at <= last - first; at += decoded.length) {
		struct insn insn = { .offset = first + at };

		if (!decode(code + at, size - at, bits, &decoded, operands))
			break;
		insn.op = describe(&decoded, operands, insn.offset);
		insn.mnemonic = ZydisMnemonicGetString(decoded.mnemonic);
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
