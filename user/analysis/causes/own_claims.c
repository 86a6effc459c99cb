// SPDX-License-Identifier: GPL-2.0
/* What an instruction claims of its wait without any event: its unit, its result, and its turn to retire. */
#include "analysis/causes/claims.h"

/* The core is busy if so many instructions retire in each such cycle. */
#define BUSY_INSTRUCTIONS 2
/* The replay may be wrong: a latency that it hides may show by this part. */
#define DOUBT 0.01

/* The cycles for which it held up the replay, in an average run. */
static double lateness(const struct node *node)
{
	return node->replays ? node->late / node->replays : 0;
}

/* A guess counts as one replay: its turn, and half of a divide. */
double own_cycles(const struct node *node)
{
	const double guess = 1.0 / CORE_WIDTH + node->op.divides * node->op.latency / 2.0;

	if (!node->op.length || is_fused_branch(node))
		return 0;
	return node->runs * (node->late + node->moved + guess) / (node->replays + 1);
}

/* By the replay, and by the events that have claimed so far. */
static double foreseen_cycles(const struct node *node, const struct claims *claims, double runs)
{
	double cycles = runs * (node->late + node->moved) / (node->replays + 1);

	for_each_of(claim, claims->of, claims->count)
		cycles += claim->likely;
	return cycles;
}

/* A result that takes one cycle is no sign of a chain. */
static bool is_quick(const struct node *node)
{
	return latency_of(node) <= 1 && !(node->op.stores && node->producer);
}

/* A divide or a lock. */
static void claim_for_unit(struct node *node, struct claims *claims, double runs)
{
	const enum cause cause = node->op.divides ? CAUSE_DIVIDE : CAUSE_LOCK;
	/* A lock's samples have claimed its cost already. */
	const double least = node->events[cause].samples ? DOUBT : cause_table[cause].cost.low;
	/* Sampling slows the other core too, so contention costs more than its samples say. */
	const bool contended = node->op.locked && node->events[CAUSE_SHARING].samples;

	claims->reach = node->wait;
	claim(claims, node, cause, runs * fmax(lateness(node), least), contended ? 0 : node->wait);
}

/* Its inputs and its own latency. What the replay missed has a cause as far as the core's pace leans. */
static void claim_for_result(struct node *node, struct claims *claims, double runs, double busy)
{
	const double replays = node->replays + 1, lean = 2 * busy - 1;
	const double chained = busy < 1 ? node->chained : 0; /* no chain limits a full unit */
	/* The runs that have an event owe all their wait to it. */
	const double doubt = DOUBT * fmax(1 - events_at(node) / runs, DOUBT) *
			     CLAMP(node->wait / foreseen_cycles(node, claims, runs) - 1, DOUBT, 1);
	const double unsure = is_quick(node) ? 0 : doubt * MAX(latency_of(node), 1);
	const struct {
		enum cause cause;
		double cycles;
	} parts[] = {
		{ CAUSE_CHAIN, chained / replays + unsure * fmax(-lean, 0) },
		{ CAUSE_THROUGHPUT, (node->late - chained) / replays + unsure * fmax(lean, 0) },
		{ CAUSE_UNEXPLAINED, unsure * (1 - fabs(lean)) },
	};

	for_each_of(part, parts, G_N_ELEMENTS(parts))
		claim(claims, node, part->cause, runs * part->cycles,
		      claims->reach * part->cycles / (node->late / replays + unsure));
}

/*
 * Which of a group of instructions a cycle of retirement ends on depends on small things that the
 * replay gets wrong. So a quick one's wait far beyond all that was foreseen is taken for its turn too.
 */
static double unforeseen_turns(const struct flow *flow, const struct node *node,
			       const struct claims *claims, double runs)
{
	const double guess = runs / CORE_WIDTH / (node->replays + 1);
	const double chance = sqrt(node->wait * sample_cycles(flow));
	const double surplus =
		node->wait - chance - 2 * (foreseen_cycles(node, claims, runs) + guess);

	/* In a refill, its turn belongs to whatever stopped issue. */
	return (guess + is_quick(node) * fmax(surplus, 0)) *
	       (node->replays ? 1 - (double)node->refilling / node->replays : 1);
}

/* An instruction waits for its result, or takes its turn to retire. */
void claim_for_itself(const struct flow *flow, struct node *node, struct claims *claims)
{
	const double runs = fmax(node->runs, flow->fewest_runs), replays = node->replays + 1;
	const double busy = keeps_unit_busy(node) ? 1 : node->busy / replays;
	double turns = unforeseen_turns(flow, node, claims, runs);

	if (node->op.divides || node->op.locked)
		return claim_for_unit(node, claims, runs);
	/* A store that waits longer than for its data waits for room in the store buffer. */
	claims->reach = runs * (LATENCY_SLACK * latency_of(node) + !only_stores(node));
	claim_for_result(node, claims, runs, busy);
	/* A prefetch that waits unforeseen has more likely found no fill buffer. */
	if (node->op.prefetches) {
		claim(claims, node, CAUSE_MEMORY, turns, node->wait);
		turns = 0;
	}
	/* A core takes one branch in a cycle, so the cycle after one is all that it can do. */
	if (node->instructions_per_cycle >= BUSY_INSTRUCTIONS || busy > 0.5 || node->ways_in)
		claim(claims, node, CAUSE_THROUGHPUT, runs * node->moved / replays + turns,
		      runs * MOVING_CYCLES);
	else
		claim(claims, node, CAUSE_UNEXPLAINED, turns, claims->reach);
}
