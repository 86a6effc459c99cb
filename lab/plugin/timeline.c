// SPDX-License-Identifier: GPL-2.0
/*
 * Intel defines its stall events by the micro-ops that execute in a cycle, and by what is under way
 * meanwhile. The model times instructions in program order, so each leaves its marks on the cycles
 * to come, and a cycle is counted once issue has passed it.
 */
#include "lab.h"

/* More cycles than a full reorder buffer of dependent misses takes. */
#define MOMENTS BIT(17)

void timeline_init(struct cpu *cpu)
{
	cpu->timeline.moments = g_new0(struct moment, MOMENTS);
}

static enum signal kind_of_cycle(const int *open, unsigned int uops, int load)
{
	if (uops)
		return PORTS_1 + MIN(uops, 4) - 1;
	if (load >= 0)
		return IDLE_L1 + load;
	if (open[SPAN_STORES_FULL])
		return IDLE_STORE;
	return open[SPAN_SCHEDULED] ? IDLE_WAITING : IDLE_EMPTY;
}

static void count_until(struct cpu *cpu, u64 until)
{
	struct timeline *timeline = &cpu->timeline;
	int *open = timeline->open;

	for (; timeline->counted < until; timeline->counted++) {
		struct moment *moment = &timeline->moments[timeline->counted % MOMENTS];
		int load = -1; /* the furthest that any has got */

		for (int span = 0; span < SPANS; span++) {
			open[span] += moment->changes[span];
			load = span <= SPAN_DRAM && open[span] ? span : load;
		}
		cpu->signals[kind_of_cycle(open, moment->uops, load)]++;
		if (load >= 0)
			cpu->signals[LOADING_L1 + load]++;
		cpu->signals[STORE_BOUND] += open[SPAN_STORES_FULL] && (moment->uops || load < 0);
		cpu->signals[BLOCKED_EMPTY] += !open[SPAN_SCHEDULED] && !open[SPAN_UNFED];
		*moment = (struct moment){ 0 };
	}
}

static struct moment *moment_at(struct cpu *cpu, u64 time)
{
	struct timeline *timeline = &cpu->timeline;
	u64 cycle = MAX(time / TICKS, timeline->counted);

	if (G_UNLIKELY(cycle - timeline->counted >= MOMENTS))
		count_until(cpu, cycle + 1 - MOMENTS);
	timeline->latest = MAX(timeline->latest, cycle);
	return &timeline->moments[cycle % MOMENTS];
}

void timeline_span(struct cpu *cpu, enum span span, u64 from, u64 until)
{
	if (!cpu->timeline.kept || until <= from)
		return;
	moment_at(cpu, from)->changes[span]++;
	moment_at(cpu, until)->changes[span]--;
}

void timeline_execute(struct cpu *cpu, u64 time)
{
	cpu_note(cpu, EXECUTED_UOP, 1);
	if (cpu->timeline.kept)
		moment_at(cpu, time)->uops++;
}

/* When the latest load got so far. It is known to miss a level once that level would have answered. */
static u64 reached(const struct cpu *cpu, u64 loaded, enum span span)
{
	const u32 *latency = cpu->timing.latency;
	u64 sent = loaded - cpu->access.latency * TICKS, missed = MAX(sent, cpu->delay.translated);
	const u64 times[] = { sent, missed, missed + latency[L2] * TICKS,
			      missed + latency[L3] * TICKS };

	return times[span];
}

void timeline_load(struct cpu *cpu, u64 loaded)
{
	u64 sent = reached(cpu, loaded, SPAN_L1);

	timeline_execute(cpu, sent);
	timeline_span(cpu, SPAN_SCHEDULED, cpu->pipeline.issue, sent + TICKS);
	for (int span = SPAN_L1; span <= cpu->delay.stall - STALL_L1; span++)
		timeline_span(cpu, span, reached(cpu, loaded, span), loaded);
}

/* Retirement has just stalled for the latest load. The first of those cycles belong to nearer levels. */
void timeline_stall(struct cpu *cpu, u64 loaded, u64 cycles)
{
	u64 from = cpu->clock - cpu->waited;

	for (int span = SPAN_L2; !cpu->timeline.kept && span <= cpu->delay.stall - STALL_L1;
	     span++) {
		u64 early = CLAMP(reached(cpu, loaded, span) / TICKS, from, from + cycles) - from;

		cpu->signals[IDLE_L1 + span - 1] += early;
		cpu->signals[IDLE_L1 + span] -= early;
	}
}

void timeline_keep(struct cpu *cpu, bool kept)
{
	struct timeline *timeline = &cpu->timeline;

	if (kept && !timeline->kept) {
		for (u64 cycle = timeline->counted; cycle <= timeline->latest; cycle++)
			timeline->moments[cycle % MOMENTS] = (struct moment){ 0 };
		memset(timeline->open, 0, sizeof(timeline->open));
		timeline->counted = timeline->latest = cpu->clock;
	}
	timeline->kept = kept;
}

/* Without the timeline, a cycle is idle if nothing retires in it. On the in-order core that is so. */
void timeline_count(struct cpu *cpu)
{
	s64 *signals = cpu->signals;

	if (cpu->timeline.kept) {
		count_until(cpu, MIN(cpu->pipeline.issue / TICKS, cpu->clock));
		return;
	}
	for (int i = 0; i <= STALL_OTHER - STALL_L1; i++)
		signals[IDLE_L1 + i] += signals[STALL_L1 + i];
	for (int i = 0; i <= STALL_DRAM - STALL_L1; i++)
		signals[LOADING_L1 + i] = signals[IDLE_L1 + i];
	signals[STORE_BOUND] = signals[STALL_STORE];
	signals[PORTS_1] = signals[ACTIVE];
}
