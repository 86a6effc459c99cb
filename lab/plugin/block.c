// SPDX-License-Identifier: GPL-2.0
/* Describes a block when QEMU translates it, and notes what its instructions meet when it runs. */
#include "decode.h"
#include "lab.h"

/* Of a prefetch or a flush, which QEMU skips. */
struct operand {
	const struct insn *insn;
	u8 scale;
	bool relative;
	u8 base, index;
	s64 displacement;
};

/* QEMU 7.2 books an interrupt's accesses to some instruction that ran earlier. */
static inline bool is_yet_to_access(const struct cpu *cpu, const struct insn *insn)
{
	return insn > cpu->accessed && insn < cpu->block_end;
}

/* QEMU splits wide operands, so only an instruction's first access names its operand. */
static void on_access(unsigned int index, u32 info, u64 address, void *data)
{
	struct cpu *cpu = &cpus[index];
	const struct insn *insn = data;
	bool first = is_yet_to_access(cpu, insn);
	struct met *met;

	if (G_UNLIKELY(!first && insn != cpu->accessed))
		return;
	met = &cpu->met[insn->index];
	if (G_LIKELY(first) || insn->streams) {
		cpu->accessed = insn;
		met->address = met->store_address = address;
	} else if (insn->copies) {
		met->store_address = address;
	}
	if (G_UNLIKELY(insn->streams || (!insn->copies && address - met->address >= insn->size)))
		memory_stream(cpu, insn, address);
}

static void on_prefetch(unsigned int index, void *data)
{
	struct cpu *cpu = &cpus[index];
	const struct operand *operand = data;
	u64 address = operand->displacement + (operand->relative ? cpu->block_address : 0);

	if (operand->base)
		address += cpu->vcpu.gpr[operand->base - FIRST_GPR];
	if (operand->index)
		address += cpu->vcpu.gpr[operand->index - FIRST_GPR] * operand->scale;
	cpu->met[operand->insn->index].address = address;
}

static void watch_prefetch(struct qemu_insn *source, const struct decoded *decoded,
			   const struct insn *insn)
{
	const ZydisDecodedOperandMem *memory = &decoded->operands[0].mem;
	struct operand *operand = arena_block(sizeof(*operand));

	*operand = (struct operand){ .insn = insn,
				     .scale = memory->scale,
				     .relative = memory->base == ZYDIS_REGISTER_RIP,
				     .base = decode_register(memory->base),
				     .index = decode_register(memory->index),
				     .displacement = memory->disp.value };
	if (operand->relative)
		operand->displacement += insn->offset + decoded->insn.length;
	qemu_on_insn(source, on_prefetch, operand);
}

/* Only the lowest element is looked at. */
void block_note_result(struct cpu *cpu, const struct insn *insn)
{
	u64 value = *qemu_xmm(&cpu->vcpu, insn->results[0] - FIRST_VECTOR);
	u64 magnitude =
		insn->fp_bytes == sizeof(double) ? value & BITS(62, 0) : value & BITS(30, 0);

	cpu->met[insn->index].denormal =
		magnitude && magnitude < BIT(insn->fp_bytes == sizeof(double) ? 52 : 23);
}

static void after_fp_insn(unsigned int index, void *insn)
{
	block_note_result(&cpus[index], insn);
}

static bool writes_address_of(const struct insn *writer, const struct insn *prefetch)
{
	for (size_t i = 0; i < sizeof(writer->results); i++)
		if (memchr(prefetch->address, writer->results[i], sizeof(prefetch->address)))
			return true;
	return false;
}

/*
 * QEMU writes a register back only if an access or the block's end comes before its next change.
 * Otherwise on_prefetch() would find an older value there.
 */
static bool hides_address(const struct block *block, const struct insn *prefetch)
{
	bool computed_here = false;

	for (const struct insn *insn = block->insns; insn < prefetch; insn++)
		computed_here = writes_address_of(insn, prefetch) ||
				(computed_here && !insn->loads && !insn->stores);
	for (const struct insn *insn = prefetch;
	     computed_here && insn < block->insns + block->length; insn++) {
		if (insn->loads || insn->stores)
			return false;
		if (writes_address_of(insn, prefetch))
			return true;
	}
	return false;
}

static void add_branch(struct block *block, const struct decoded *decoded, struct insn *insn)
{
	block->branch = decode_branch(decoded);
	if (block->branch != NO_BRANCH && decoded->insn.raw.imm[0].is_relative)
		block->target = block->size + decoded->insn.raw.imm[0].value.s;
	if (block->branch == TAKEN && insn->index && insn[-1].fusible)
		insn->operation = OP_FUSED_BRANCH;
}

static void add_insn(struct block *block, struct qemu_insn *source)
{
	struct insn *insn = &block->insns[block->length];
	u64 address = qemu_insn_address(source);
	struct decoded decoded = { 0 };
	u8 bytes[16];
	size_t size = qemu_insn_bytes(source, bytes);

	*insn = (struct insn){
		.offset = block->size,
		.index = block->length++,
		.results = { NO_RESULT, NO_RESULT },
		.opens_line =
			!block->size || address % LINE_SIZE < (u64)(block->size - block->last),
	};
	block->last = block->size;
	block->size += size;
	block->branch = NO_BRANCH;
	if (insn->index && insn[-1].fp_bytes && settings.out_of_order)
		qemu_on_insn(source, after_fp_insn, insn - 1);
	if (!decode(bytes, size, &decoded))
		return;
	decode_insn(&decoded, insn);
	add_branch(block, &decoded, insn);
	block->accesses += insn->loads + insn->stores;
	block->repeats = !insn->index && decoded.insn.meta.category == ZYDIS_CATEGORY_STRINGOP &&
			 insn->streams;
	block->halts = decoded.insn.mnemonic == ZYDIS_MNEMONIC_HLT;
	if (insn->loads || insn->stores)
		qemu_on_access(source, on_access, insn);
	else if (insn->size && settings.out_of_order)
		watch_prefetch(source, &decoded, insn);
}

struct block *block_attach(const struct qemu_tb *tb)
{
	size_t length = qemu_tb_length(tb);
	struct block *block = arena_block(sizeof(*block) + length * sizeof(struct insn));
	u64 address = qemu_insn_address(qemu_tb_insn(tb, 0));

	block->ring = ring_of(address);
	block->vector = interrupt_vector_at(address);
	for (size_t i = 0; i < length; i++)
		add_insn(block, qemu_tb_insn(tb, i));
	for (const struct insn *insn = block->insns; insn < block->insns + length; insn++)
		if (settings.out_of_order && block->ring == USER && insn->size && !insn->loads &&
		    !insn->stores && hides_address(block, insn))
			block->steps = insn->index;
	for_each_cpu(cpu)
		block->most_cycles = MAX(block->most_cycles,
					 settings.out_of_order ? pipeline_most_cycles(cpu, block) :
								 in_order_most_cycles(cpu, block));
	return block;
}
