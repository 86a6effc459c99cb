// SPDX-License-Identifier: GPL-2.0
/* Gives each wait its causes: it is shared among the things that claim it. */
#include "analysis/causes/claims.h"

/* A level with no sample of its stalls may still have this share of them. */
#define FEW_STALLS	  0.2
#define NEAR_INSTRUCTIONS 4 /* on each side */
/* An instruction that held up the replay for so long in each run waits for its inputs. */
#define LATE_CYCLES 0.5
/* Of a cause that has little of its instruction's wait, this part is in doubt. */
#define CONTESTED 0.15

/* From @first on, in the cycles in which retirement moved. */
static double pace_from(const struct node *first)
{
	double runs = 0, cycles = 0;

	for (int i = 0; i <= NEAR_INSTRUCTIONS && first; i++, first = first->next) {
		runs += first->runs;
		cycles += fmin(first->wait, first->runs);
	}
	return runs ? fmin(runs / cycles, RETIRE_WIDTH) : 0;
}

/* The instructions that retire in its cycle may lie before it or after it. */
static double instructions_per_cycle(const struct node *node)
{
	return fmax(pace_from(node_before(node, NEAR_INSTRUCTIONS)), pace_from(node));
}

/*
 * Operations of one latency mostly share their units. Those of three cycles, such as integer multiplies,
 * have one, and longer ones have two. L1 takes one store in a cycle.
 */
bool keeps_unit_busy(const struct node *node)
{
	const int units = node->op.stores || node->op.latency <= 3 ? 1 : 2;
	double runs = 0, cycles = 0;

	if (!node->op.stores && node->op.latency <= 1)
		return false;
	for_each_nearby(other, node) {
		if (node->op.stores ? other->op.stores : other->op.latency == node->op.latency)
			runs += other->runs;
		cycles += other->wait;
	}
	return cycles * units < MOVING_CYCLES * runs;
}

/* The most that an estimate of @cycles may be by chance, when a sample stands for @period. */
static double allowing_for_chance(double cycles, double period)
{
	return cycles + 2 * sqrt(cycles * period) + period;
}

/*
 * Shares the wait out in proportion to the claims, and returns what is more than all can explain.
 * Say a load waits 1,000 cycles, and has 20 L2 hits (200 cycles at their cost) and 8 misses to DRAM
 * (2,000). Overlap has hidden some of both, and they get 9% and 91%.
 */
static double share_out(struct claims *claims, double wait, double period)
{
	for (bool full = true; full && wait > 0;) {
		double likely = 0, part;

		for_each_of(claim, claims->of, claims->count)
			likely += claim->likely;
		if (!likely)
			return wait;
		part = wait / likely;
		full = false;
		for_each_of(claim, claims->of, claims->count) {
			const double most = allowing_for_chance(claim->most, period);

			if (claim->likely * part <= most)
				continue;
			claim->owner->cycles[claim->cause] += most;
			claim->likely = 0;
			wait -= most;
			full = true;
		}
		for_each_of(claim, claims->of, full ? 0 : claims->count)
			claim->owner->cycles[claim->cause] += claim->likely * part;
	}
	return 0;
}

/*
 * The stalls of the loads that @level or a slower one served. A load is known to miss L3 only once L3
 * would have answered. Until then its stalls count as those of a hit in L3, and it has its share of them.
 */
static double stalls_from(const struct node *node, enum cause level)
{
	const double misses = misses_from(node, level);
	double stalls = node->stalls[level].estimate;

	for (enum cause nearer = CAUSE_L2; nearer < level && misses; nearer++) {
		const double own =
			node->stalls[nearer].estimate - node->stalls[nearer + 1].estimate;
		const double each = own / misses_from(node, nearer);

		stalls += misses * CLAMP(each, 0, 2 * cause_table[nearer].cost.usual);
	}
	return fmin(stalls, stalls_at(node));
}

/*
 * The share of a wait for memory that is for @level or a slower one. The events give one estimate,
 * which is rough since their costs are. The stall cycles give another, as exact as they are many.
 */
static double share_from(const struct node *node, enum cause level, double known)
{
	const struct sampled *stalls = &node->stalls[level];
	const double unknown = node->cycles[CAUSE_MEMORY] / (known + node->cycles[CAUSE_MEMORY]);
	const double slower =
		node->cycles[CAUSE_DRAM] + (level == CAUSE_L3) * node->cycles[CAUSE_L3];
	const double by_events = known ? slower / known : 0.5;
	const double by_stalls = stalls_from(node, level) / stalls_at(node);
	const double events_variance = pow(by_events * (1 - by_events) / 2 + unknown / 4, 2);
	const double stalls_variance =
		2 * pow(fmax(by_stalls, FEW_STALLS), 2) / (stalls->samples + 1);

	return (by_events * stalls_variance + by_stalls * events_variance) /
	       (stalls_variance + events_variance);
}

/* A line from another core stalls as one from L3 does, so the stalls cannot tell the two apart. */
static void weigh_sharing(struct node *node)
{
	float *cycles = node->cycles;
	const double shared = node->events[CAUSE_SHARING].estimate;
	const double part =
		shared ? cycles[CAUSE_MEMORY] * shared / misses_from(node, CAUSE_L2) : 0;

	cycles[CAUSE_SHARING] += part;
	cycles[CAUSE_MEMORY] -= part;
}

/* Where stall cycles were sampled, they also give a level to the waits that have none. */
static void weigh_levels(struct node *node)
{
	float *cycles = node->cycles;
	const double known = cycles[CAUSE_L2] + cycles[CAUSE_L3] + cycles[CAUSE_DRAM];
	const double all = known + cycles[CAUSE_MEMORY];
	double dram, l3;

	/* Those stalls are of loads, whatever retirement had come to. */
	if (!all || !stalls_at(node) || (node->op.length && !node->op.loads))
		return;
	dram = share_from(node, CAUSE_DRAM, known);
	l3 = fmax(share_from(node, CAUSE_L3, known), dram);
	cycles[CAUSE_DRAM] = all * dram;
	cycles[CAUSE_L3] = all * (l3 - dram);
	cycles[CAUSE_L2] = all * (1 - l3);
	cycles[CAUSE_MEMORY] = 0;
}

/*
 * Where causes share an instruction, the line between them rests on rough costs. What may well be the
 * other's is left unexplained: two halves become 46% each, and a sole cause keeps all.
 */
static void withhold_contested(struct node *node)
{
	double all = 0;

	if (costs_are_measured(node))
		return;
	for_each_cause(cause)
		all += node->cycles[cause];
	for (enum cause cause = 0; all && cause < NR_CAUSES; cause++) {
		const double doubt =
			CONTESTED * node->cycles[cause] * (1 - node->cycles[cause] / all);

		node->cycles[cause] -= doubt;
		node->cycles[CAUSE_UNEXPLAINED] += doubt;
	}
}

/* A miss takes longer than the instructions around the load do together. */
static bool stands_out(const struct node *load)
{
	const struct node *other = node_before(load, NEAR_INSTRUCTIONS);
	double others = 0;

	for (int i = 0; i <= 2 * NEAR_INSTRUCTIONS && other; i++, other = other->next)
		others += other->op.loads ? 0 : other->wait;
	return load->wait > 2 * others;
}

/*
 * Without runs there is no telling a short wait from a long one, or that the core was busy. And a
 * chain that no loop closes may show only because of mispredicts.
 */
static enum cause cause_without_runs(const struct node *node)
{
	const struct node *producer =
		node->chained > LATE_CYCLES * node->replays && chain_is_closed(node) ?
			node->producer :
			NULL;

	if (node->op.divides || node->op.locked)
		return node->op.divides ? CAUSE_DIVIDE : CAUSE_LOCK;
	if (2 * node->blocked > node->replays)
		return CAUSE_STORE_FORWARD;
	if (producer &&
	    (producer->op.stores || (node->op.latency > 1 && producer->op.writes & node->op.reads)))
		return CAUSE_CHAIN;
	if (node->op.loads && may_miss(node) && stands_out(node))
		return CAUSE_MEMORY;
	return producer ? CAUSE_CHAIN : CAUSE_UNEXPLAINED;
}

static void explain_wait(const struct flow *flow, struct node *node)
{
	const double period = sample_cycles(flow);
	const bool known = flow->timed && node->op.length;
	enum cause rest = may_miss(node) || node->op.stores ? CAUSE_MEMORY : CAUSE_UNEXPLAINED;
	struct claims claims = { 0 };
	double most = 0, left;

	claim_for_events(flow, node, &claims);
	if (known) {
		const unsigned int events = claims.count;

		node->instructions_per_cycle = instructions_per_cycle(node);
		claim_for_itself(flow, node, &claims);
		most = claims.reach;
		for_each_of(claim, claims.of, events)
			most += claim->most;
		/* A wait that is mostly beyond the instruction's reach is not partly its own. */
		if (2 * allowing_for_chance(most, period) < node->wait)
			claims.count = events;
	} else {
		rest = cause_without_runs(node);
	}
	if (node->op.length)
		claim_for_unseen(flow, node, &claims);
	left = share_out(&claims, node->wait, period);
	node->cycles[rest] += left;
	g_free(claims.of);
}

void waits_explain(struct flow *flow)
{
	for_each_item(struct node, node, flow->nodes)
		if (node->wait)
			explain_wait(flow, node);
	buffers_find_levels(flow);
	for_each_item(struct node, node, flow->nodes) {
		weigh_sharing(node);
		weigh_levels(node);
		if (node->wait)
			withhold_contested(node);
	}
}
