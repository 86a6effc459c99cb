// SPDX-License-Identifier: GPL-2.0
/*
 * A block is counted when the next one starts, since only then is it known how far it got and
 * where its branch went. Counters are brought up to date lazily. A block in which one could
 * overflow is run again an instruction at a time, which makes interrupts and registers exact.
 * A PEBS record without registers needs none of that, and is written while its block is counted.
 */
#include "lab.h"

/* The longest run between two looks at the counters. */
#define MOST_ROOM 1000000
#define NO_LIMIT  BIT(60)
/* Of CPUID, RDPMC and the like on the out-of-order core. */
#define EMULATED_CYCLES 24

/* A thread that is not measured can still take lines from one that is. */
static bool is_observed(const struct cpu *cpu)
{
	if (counters_counting(cpu) || cpu->lbr.recorded[cpu->ring] || tally_is_open())
		return true;
	for_each_cpu(other)
		if (cpu->ring == USER && other->memory.address_space == cpu->memory.address_space &&
		    counters_running(other) & other->counters.enabled[USER])
			return true;
	return false;
}

static void measure_room(struct cpu *cpu)
{
	for (int gauge = 0; gauge < GAUGES; gauge++)
		cpu->room[gauge] = NO_LIMIT;
	cpu->room[ROOM_INSTRUCTIONS] = MOST_ROOM;
	if (cpu->ticks_held_for)
		cpu->room[ROOM_INSTRUCTIONS] = cpu->ticks_held_for + LONGEST_BLOCK;
	if (coherence_matters())
		cpu->room[ROOM_WAIT] = coherence_take_turns(cpu);
	pmi_limit_room(cpu);
	counters_limit_room(cpu);
	cpu->step_at = cpu->clock + cpu->room[ROOM_CYCLES];
	cpu->settle_at = cpu->clock + cpu->room[ROOM_WAIT] + 1;
	cpu->observed = is_observed(cpu);
	cpu->blaming = settings.truth && cpu->ring == USER &&
		       counters_counting(cpu) & ~controls_firmware_counters();
}

static inline void count_retired(struct cpu *cpu, unsigned int instructions)
{
	cpu->signals[INSTRUCTION] += instructions;
	cpu->retired += instructions;
	cpu->room[ROOM_INSTRUCTIONS] -= instructions;
}

/* Code that nothing counts or times takes a cycle an instruction, and only leaves its lines behind. */
static inline void run_unobserved(struct cpu *cpu, const struct block *block,
				  const struct insn *end)
{
	cpu->clock += end - block->insns;
	cpu->pipeline.fusible = false;
	if (cpu->clock >= cpu->settle_at)
		cpu_request_attention(cpu);
	for (const struct insn *insn = block->insns; block->accesses && insn < end; insn++)
		if (insn->loads || insn->stores)
			memory_find(cpu, line_tag(cpu, cpu->met[insn->index].address));
}

/* Times and counts the running block's instructions before the given one. */
static inline void retire(struct cpu *cpu, const struct block *block, const struct insn *end)
{
	cpu->counted = 0;
	if (!cpu->observed)
		run_unobserved(cpu, block, end);
	else if (G_LIKELY(settings.out_of_order))
		pipeline_run(cpu, block->insns, end);
	else
		in_order_run(cpu, block->insns, end);
	count_retired(cpu, end - block->insns - cpu->counted);
	cpu->room[ROOM_ACCESSES] -= block->accesses;
	cpu->ip = cpu->block_address + end[-1].offset;
}

static __attribute__((noinline)) void retire_part(struct cpu *cpu, const struct block *block,
						  u64 size)
{
	const struct insn *end = block->insns;

	while (end < block->insns + block->length && end->offset < size)
		end++;
	if (end > block->insns)
		retire(cpu, block, end);
}

/* A string instruction is waited for as it goes, since an interrupt can come in the middle. */
static __attribute__((noinline)) void wait_for_stream(struct cpu *cpu)
{
	struct memory *memory = &cpu->memory;
	u64 cycles = memory->streamed / TICKS;

	pipeline_stall(cpu,
		       memory->streamed_loads ? stall_of_level(memory->streamed_from) : STALL_STORE,
		       cycles);
	truth_blame(cpu, cause_of_level(memory->streamed_from), memory->streamed_by, cycles);
	memory->streamed = 0;
	memory->streamed_from = L1;
	if (cpu->clock >= cpu->settle_at)
		cpu_request_attention(cpu);
}

static inline __attribute__((always_inline)) void retire_branch(struct cpu *cpu,
								const struct block *block, u64 to)
{
	u64 next = cpu->block_address + block->size;
	enum branch kind = block->branch == TAKEN && to == next ? NOT_TAKEN : block->branch;
	bool missed = predictor_misses(cpu, kind, next, to);

	cpu->signals[BRANCH + kind]++;
	cpu->room[ROOM_BRANCHES]--;
	if (cpu->lbr.recorded[ring_of(to)] & BIT(kind))
		lbr_record(cpu, kind, cpu->ip, to, missed);
	if (!cpu->observed)
		return;
	if (G_LIKELY(settings.out_of_order) && kind != NOT_TAKEN)
		pipeline_jump(cpu, next, predictor_knows(cpu) || missed || kind == FAR);
	if (G_LIKELY(!missed))
		return;
	cpu_note(cpu, MISPREDICT + kind, 1);
	if (settings.out_of_order)
		pipeline_mispredict(cpu);
	else
		in_order_mispredict(cpu);
}

/*
 * Going on inside the block means that it stopped short (a fault, a string instruction that
 * repeats, code that QEMU had to translate again), unless its branch leads there.
 */
static inline bool stopped_short(const struct block *block, u64 offset, bool faulted)
{
	if (offset >= block->size)
		return false;
	if (faulted || block->branch == NO_BRANCH)
		return true;
	if (block->branch == TAKEN || block->branch == JUMP || block->branch == CALL)
		return (s64)offset != block->target;
	return block->branch != INDIRECT_JUMP && block->branch != FAR && offset;
}

static inline __attribute__((always_inline)) void retire_block(struct cpu *cpu, u64 address,
							       bool faulted)
{
	const struct block *block = cpu->block;

	if (G_UNLIKELY(!block))
		return;
	cpu->block = NULL;
	cpu->accessed = cpu->block_end = NULL;
	if (G_UNLIKELY(cpu->memory.streamed))
		wait_for_stream(cpu);
	if (G_UNLIKELY(stopped_short(block, address - cpu->block_address, faulted))) {
		retire_part(cpu, block, address - cpu->block_address);
		return;
	}
	retire(cpu, block, block->insns + block->length);
	if (G_LIKELY(block->branch != NO_BRANCH)) {
		retire_branch(cpu, block, address);
	} else if (block->halts) {
		execute_settle(cpu);
		cpu->in_timer = false;
		lbr_clear(cpu); /* as a deep C-state does */
	}
}

static void count_signals(struct cpu *cpu, u64 counters)
{
	if (settings.out_of_order)
		pipeline_count(cpu);
	timeline_count(cpu);
	ticks_count_progress(cpu, cpu->signals[INSTRUCTION]);
	tally_count(cpu);
	metrics_count(cpu);
	counters_count(cpu, counters);
	memset(cpu->signals, 0, sizeof(cpu->signals));
}

/* For the PMU's own work, during which nothing else goes on. */
void execute_stall(struct cpu *cpu, u64 cycles)
{
	if (settings.out_of_order)
		pipeline_stall(cpu, STALL_OTHER, cycles);
	else
		in_order_stall(cpu, STALL_OTHER, SLOT_CORE, cycles);
	truth_blame(cpu, CAUSE_OTHER, cpu->ip, cycles);
}

static void update_counters(struct cpu *cpu)
{
	u64 assist;

	count_signals(cpu, ~0ULL);
	assist = pebs_write_records(cpu);
	if (assist) {
		execute_stall(cpu, assist);
		/* Counters that do PEBS pause meanwhile, or assists could feed on each other. */
		count_signals(cpu, ~cpu->pebs.enable);
	}
}

/* Brings the counters up to date, and acts on their overflows. */
__attribute__((noinline)) void execute_settle(struct cpu *cpu)
{
	update_counters(cpu);
	if (cpu->leaving_handler)
		interrupt_returned(cpu);
	cpu_request_attention(cpu);
}

/* The same while a block is being timed. Its last instruction waits for its branch to be counted. */
__attribute__((noinline)) void execute_settle_after(struct cpu *cpu, const struct insn *insn,
						    const struct insn *end)
{
	if (insn + 1 < end) {
		count_retired(cpu, insn->index + 1 - cpu->counted);
		cpu->counted = insn->index + 1;
		cpu->ip = cpu->block_address + insn->offset;
		update_counters(cpu);
		measure_room(cpu);
	}
	cpu_request_attention(cpu);
}

/* Counts the running block, given the address of the first instruction that has not run. */
void execute_until(struct cpu *cpu, u64 address, bool faulted)
{
	retire_block(cpu, address, faulted);
	execute_stall(cpu, 0);
	execute_settle(cpu);
}

/* Counts an instruction that the lab has executed in QEMU's place. */
void execute_emulated(struct cpu *cpu, u64 extra_cycles)
{
	if (!model_is_running())
		return;
	count_retired(cpu, 1);
	if (!settings.out_of_order)
		in_order_retire(cpu, cpu->ip);
	execute_stall(cpu, extra_cycles ?: settings.out_of_order * EMULATED_CYCLES);
}

static inline bool has_room(const struct cpu *cpu, const struct block *block)
{
	return ((cpu->room[ROOM_INSTRUCTIONS] - block->length) |
		(cpu->room[ROOM_ACCESSES] - block->accesses) |
		(s64)(cpu->step_at - cpu->clock - block->most_cycles) | cpu->room[ROOM_BRANCHES]) >=
	       0;
}

static void enter_ring(struct cpu *cpu, enum ring ring)
{
	if (ring == USER && cpu->ring != USER) {
		memory_switch_space(cpu);
		cpu->in_timer = false;
	}
	cpu->ring = ring;
}

/* If this does not return, the block starts again. */
static __attribute__((noinline)) void attend(struct cpu *cpu, const struct block *block,
					     u64 address)
{
	bool in_pair = pipeline_would_split_pair(cpu, block->insns);

	if (!cpu->observed) /* the pipeline catches up with the clock */
		execute_stall(cpu, 0);
	execute_settle(cpu);
	enter_ring(cpu, block->ring);
	handler_check_progress(cpu);
	smi_take_if_due(cpu);
	if (cpu->retired - cpu->idle_checked_at >= MOST_ROOM) {
		model_stop_if_idle(cpu->retired - cpu->idle_checked_at);
		cpu->idle_checked_at = cpu->retired;
	}
	if (!in_pair && pmi_deliver_if_due(cpu)) {
		qemu_stop_stepping(&cpu->vcpu);
		cpu->steps_left = 0;
		qemu_resume_at(&cpu->vcpu, address);
	}
	measure_room(cpu);
	if (in_pair)
		cpu_request_attention(cpu);
	if (block->length > 1 && (block->steps || !has_room(cpu, block))) {
		cpu->steps_left = has_room(cpu, block) ? block->steps : block->length;
		cpu_request_attention(cpu);
		qemu_start_stepping(&cpu->vcpu, address);
		qemu_resume_at(&cpu->vcpu, address);
	}
	if (cpu->steps_left && --cpu->steps_left)
		cpu_request_attention(cpu);
	else
		qemu_stop_stepping(&cpu->vcpu);
}

void execute_block(unsigned int index, void *data)
{
	struct cpu *cpu = &cpus[index];
	const struct block *block = data;
	u64 address = *cpu->vcpu.rip;

	/* QEMU runs a string instruction anew for each element. */
	if (block->repeats && block == cpu->block && !cpu->memory.streamed && has_room(cpu, block))
		return;
	if (G_UNLIKELY(block->vector != NO_VECTOR) && address != cpu->not_an_interrupt)
		interrupt_enter(cpu, block->vector, address, cpu->vcpu.gpr[RSP]);
	else
		retire_block(cpu, address, false);
	if (G_UNLIKELY(block->ring != cpu->ring || (block->steps && cpu->observed) ||
		       !has_room(cpu, block)))
		attend(cpu, block, address);
	cpu->block = block;
	cpu->block_address = address;
	cpu->accessed = block->insns - 1;
	cpu->block_end = block->insns + block->length;
	cpu->not_an_interrupt = 0;
	cpu->access.insn = NULL;
}
