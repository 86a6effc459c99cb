// SPDX-License-Identifier: GPL-2.0
/*
 * Three levels of LRU caches, and the time that a line takes through them. They go by virtual
 * address and address space, so that a program's misses do not depend on which pages it was given.
 */
#include "lab.h"

#define L1_SETS	    64
#define L3_WAYS	    16
#define SPACE_SHIFT 42		 /* above any user line's number */
#define CR3_FRAME   BITS(51, 13) /* bit 12 tells KPTI's two tables apart */

static struct cache l3;

static u64 lines_in(u64 kib)
{
	return kib * 1024 / LINE_SIZE;
}

void memory_init(struct cpu *cpu)
{
	const struct timing *timing = &cpu->timing;
	u64 l1_lines = lines_in(timing->l1_kib);

	cpu->memory.l1 = cache_new(l1_lines, l1_lines / L1_SETS, false);
	cpu->memory.l2 =
		cache_new(lines_in(timing->l2_kib), timing->l2_ways, settings.out_of_order);
	if (!l3.tags && timing->l3_kib)
		l3 = cache_new(lines_in(timing->l3_kib), L3_WAYS, settings.out_of_order);
}

void memory_switch_space(struct cpu *cpu)
{
	u64 cr3 = qemu_control_register(&cpu->vcpu, CR3);

	cpu->memory.address_space = (cr3 & CR3_FRAME) >> 13 << SPACE_SHIFT;
	tlb_switch_space(cpu, cr3);
}

unsigned int jittered(struct cpu *cpu, unsigned int cycles)
{
	unsigned int spread = cycles * settings.jitter / 100;

	return spread ? cycles - spread + cpu_random(cpu, 2 * spread) : cycles;
}

static enum level find_beyond_l2(struct cpu *cpu, u64 tag)
{
	enum level level = l3.tags && cache_touch(&l3, tag) ? L3 : DRAM;

	if (coherence_matters() && coherence_read(cpu, tag))
		level = OTHER_CORE;
	cpu_note(cpu, level == DRAM ? L3_MISS : L3_HIT, 1);
	return level;
}

enum level memory_find_beyond_l1(struct cpu *cpu, u64 tag)
{
	return cache_touch(&cpu->memory.l2, tag) ? L2 : find_beyond_l2(cpu, tag);
}

/* Brings the line into L1 in no time, and says where it was. */
enum level memory_find(struct cpu *cpu, u64 tag)
{
	return cache_touch_first(&cpu->memory.l1, tag) ? L1 : memory_find_beyond_l1(cpu, tag);
}

/* For what the hardware itself writes. */
void memory_fill(struct cpu *cpu, u64 address, size_t size)
{
	for (u64 line = address & -LINE_SIZE; line < address + size; line += LINE_SIZE)
		memory_find(cpu, line_tag(cpu, line));
}

/* An access of an instruction that makes many. A copy goes to and fro between two lines. */
void memory_stream(struct cpu *cpu, const struct insn *insn, u64 address)
{
	struct memory *memory = &cpu->memory;
	u64 tag = line_tag(cpu, address);
	enum level level;

	if (tag == memory->streamed_line[0] || tag == memory->streamed_line[1])
		return;
	memory->streamed_line[1] = memory->streamed_line[0];
	memory->streamed_line[0] = tag;
	level = memory_find(cpu, tag);
	memory->streamed += cpu->timing.cycles_a_line[level] * TICKS;
	memory->streamed_by = cpu->block_address + insn->offset;
	memory->streamed_loads = insn->loads;
	memory->streamed_from = MAX(memory->streamed_from, level);
}

void memory_flush_line(u64 tag)
{
	for_each_cpu(cpu)
		memory_evict(cpu, tag);
	if (l3.tags)
		cache_evict(&l3, tag);
}

bool memory_evict(struct cpu *cpu, u64 tag)
{
	bool in_l1 = cache_evict(&cpu->memory.l1, tag);

	return cache_evict(&cpu->memory.l2, tag) || in_l1;
}

/* When a line that is asked of this level now arrives. */
static u64 draw(struct cpu *cpu, enum level level, u64 now)
{
	u64 *drawn = &cpu->memory.drawn[level], start = MAX(*drawn, cpu->pipeline.issue);

	*drawn = start + cpu->timing.cycles_a_line[level] * TICKS;
	return MAX(now, start) + jittered(cpu, cpu->timing.latency[level]) * TICKS;
}

static struct fill *fill_of(struct cpu *cpu, u64 tag)
{
	return &cpu->memory.fills[tag % G_N_ELEMENTS(cpu->memory.fills)];
}

void memory_prefetch_l2(struct cpu *cpu, u64 tag, u64 now)
{
	enum level level = memory_find_beyond_l1(cpu, tag);

	if (level != L2)
		*fill_of(cpu, tag) = (struct fill){ tag, 0, draw(cpu, level, now), level };
}

static u64 *first_free_buffer(struct cpu *cpu)
{
	return earliest(cpu->memory.fill_buffers, cpu->timing.fill_buffers);
}

/* A line that L1 lacked. The level is L1 unless the caller knows where it comes from. */
static struct fill *fill_l1(struct cpu *cpu, u64 tag, u64 *buffer, u64 now, enum level level)
{
	struct fill *fill = fill_of(cpu, tag);
	u64 arrival;

	if (level == L1)
		level = memory_find_beyond_l1(cpu, tag);
	arrival = draw(cpu, level, now);
	if (level == L2 && fill->tag == tag && fill->in_l2 > arrival) {
		arrival = fill->in_l2;
		level = fill->level;
	} else if (level == OTHER_CORE) {
		arrival += coherence_queue(cpu);
	}
	if (level != OTHER_CORE)
		prefetch_stream(cpu, tag, now);
	*buffer = arrival;
	*fill = (struct fill){ tag, arrival, 0, level };
	return fill;
}

/* The hardware drops a prefetch for which no fill buffer is free. */
void memory_prefetch_l1(struct cpu *cpu, u64 tag, u64 now)
{
	u64 *buffer = first_free_buffer(cpu);

	if (*buffer <= now && !cache_touch_first(&cpu->memory.l1, tag))
		fill_l1(cpu, tag, buffer, now, L1)->prefetched = true;
}

static struct arrival miss(struct cpu *cpu, u64 tag, u64 now, enum level level)
{
	u64 *buffer = first_free_buffer(cpu), sent = MAX(now, *buffer);
	const struct fill *fill = fill_l1(cpu, tag, buffer, sent, level);
	u64 waits_from = MAX(now, cpu->memory.buffer_awaited);

	if (sent > waits_from) {
		cpu_note(cpu, FILL_BUFFER_CYCLE, sent / TICKS - waits_from / TICKS);
		cpu_note(cpu, FILL_BUFFER_WAIT, now > cpu->memory.buffer_awaited);
		cpu->memory.buffer_awaited = sent;
	}
	return (struct arrival){ fill->in_l1, sent, fill->level, fill->level };
}

static __attribute__((noinline)) struct arrival read_slowly(struct cpu *cpu, u64 tag, u64 now,
							    u64 ip, bool in_l1)
{
	struct arrival arrival = { now + cpu->timing.latency[L1] * TICKS, now, L1, L1 };
	struct fill *fill = fill_of(cpu, tag);
	bool trains = !in_l1 || fill->prefetched;

	if (!in_l1)
		arrival = miss(cpu, tag, now, L1);
	else if (fill->in_l1 > arrival.time)
		arrival = (struct arrival){ fill->in_l1, now, FILL_BUFFER, fill->level };
	else if (fill->in_l1 <= cpu->pipeline.issue)
		fill->tag = 0;
	fill->prefetched = false;
	if (trains && ip)
		prefetch_stride(cpu, ip, tag, now);
	return arrival;
}

/* Only a load has an address of its own for the stride prefetcher to learn by; others pass 0. */
inline struct arrival memory_read(struct cpu *cpu, u64 tag, u64 now, u64 ip)
{
	bool in_l1 = cache_touch_first(&cpu->memory.l1, tag);

	if (G_LIKELY(in_l1 && fill_of(cpu, tag)->tag != tag))
		return (struct arrival){ now + cpu->timing.latency[L1] * TICKS, now, L1, L1 };
	return read_slowly(cpu, tag, now, ip, in_l1);
}

/* A store must own its line, and takes it from any other core that has it. */
inline struct arrival memory_own(struct cpu *cpu, u64 tag, u64 now)
{
	enum level level = coherence_matters() ? coherence_write(cpu, tag) : L1;

	if (G_LIKELY(level == L1))
		return memory_read(cpu, tag, now, 0);
	cache_touch_first(&cpu->memory.l1, tag);
	cache_touch(&cpu->memory.l2, tag);
	return miss(cpu, tag, now, level);
}
