// SPDX-License-Identifier: GPL-2.0
/* Sums up for each instruction how long the replayed trips waited for it, and why. */
#include "analysis/causes/replay.h"

/* A trace starts with an empty pipeline, which exposes latencies that the core had hidden. */
#define WARM_UP_RUNS 16
/* After issue has stopped, latencies show for so long: about two loads in a row. */
#define REFILL_CYCLES (2 * LOAD_LATENCY)
/* Any run in that time may be the one that is waited for, though the replay has another. */
#define LEAST_REFILL 0.02
/* Near its full width the core has no time to gain, so a latency that shows is not the limit. */
#define BUSY_PART  (2.0 / 3)
#define BUSY_SLOTS 64

/* Boyer and Moore's majority vote. */
static void vote(struct node *node, struct node *producer)
{
	if (!node->votes)
		node->producer = producer;
	node->votes += node->producer == producer ? 1 : -1;
}

static void add_refill(struct node *node, const struct restart *restart, double cycles)
{
	struct refill **link = &node->refills;

	while (*link && ((*link)->stopper != restart->stopper || (*link)->cause != restart->cause))
		link = &(*link)->next;
	if (!*link)
		*link = g_memdup2(&(struct refill){ NULL, restart->stopper, restart->cause, 0 },
				  sizeof(**link));
	(*link)->cycles += cycles;
}

/* Gives whatever stopped issue the wait up to @span cycles after the restart. Returns where that ends. */
static double count_refill(const struct run *run, const struct restart *restart, double from,
			   double span)
{
	const double end = cycle_of(restart->time) + span, until = MIN(cycle_of(run->retired), end);

	if (!restart->stopper || from >= end)
		return from;
	add_refill(run->node, restart, until - from ?: LEAST_REFILL);
	run->node->refilling += span == REFILL_CYCLES;
	return until;
}

/*
 * An event claims all of its run's wait, but for a divide or the operation that follows a load.
 * Only the events that show are replayed, so the other runs count for as many as the samples say
 * have none.
 */
static double without_events(const struct run *run, double cycles)
{
	struct node *node = run->node;
	const double rate = node->hazard_rates[HAZARD_STALL];
	double operation;

	if (!rate || (node->op.divides && !events_at(node)))
		return cycles;
	operation = (node->op.loads || node->op.divides) && !node->op.locked ?
			    MIN(cycles, result_latency(node)) :
			    0;
	if (struck(run, HAZARD_STALL)) {
		node->stalled++;
		node->stall_cycles += cycles - operation;
		return operation;
	}
	return operation +
	       (cycles - operation) *
		       MIN((1 - rate) * node->replays / (node->replays - node->stalled), 1);
}

/* Counts whole cycles, from @from on. */
static void count_own_wait(const struct run *run, double from, bool busy)
{
	const bool late =
		cycle_of(run->ready) > cycle_of(run[-1].retired) && run->ready > run->issued + 1;
	const double cycles = without_events(run, cycle_of(run->retired) - from);
	struct node *node = run->node;

	*(late ? &node->late : &node->moved) += cycles;
	node->chained += late && !busy ? cycles : 0;
}

/* Over the latest slots, as far as the @earlier runs of the trace go. */
static bool is_busy(const struct trip *trip, const struct run *run, unsigned int earlier)
{
	unsigned int back = 0, slots = 0;

	while (slots < BUSY_SLOTS && back < earlier) {
		back = MIN(back + BUSY_SLOTS - slots, earlier);
		slots = run->slots - (run - back)->slots;
	}
	return (run->elapsed - (run - back)->elapsed) * BUSY_PART * trip->width < slots;
}

static void count_run(const struct trip *trip, const struct run *run, unsigned int earlier,
		      const struct restart *restart, double from)
{
	const bool busy = is_busy(trip, run, MIN(earlier, WINDOW));
	const double lead = later(cycle_of(run[-1].retired) - run->addressed, 0);
	struct node *node = run->node;

	vote(node, run->awaited ? run[-run->awaited].node : NULL);
	node->replays++;
	node->busy += busy;
	node->blocked += run->blocked;
	if (node->op.loads)
		node->leads[MIN(g_bit_storage(lead), NR_LEADS) - 1]++;
	from = count_refill(run, restart, from, struck(run, HAZARD_STALL) ? 1 : REFILL_CYCLES);
	count_own_wait(run, from, busy);
}

void lateness_count(const struct trip *trip, struct restart *restart, double unexplained)
{
	const double spread = unexplained / trip->length;
	unsigned int earlier = trip->before;

	for_each_run(run, trip) {
		struct node *before = run[-1].node;
		double from = cycle_of(run[-1].retired);

		run->elapsed = run[-1].elapsed + cycle_of(run->retired) - from + spread;
		run->slots = run[-1].slots + !is_fused_branch(run->node);
		if (struck(run, HAZARD_MISPREDICT))
			*restart = (struct restart){ before, CAUSE_MISPREDICT, run->resumed };
		else if (follows_stop(run))
			*restart = (struct restart){ before, before->stops_issue, run->resumed };
		if (run->fetched > run->resumed &&
		    (struck(run, HAZARD_LATE_LINE) || struck(run, HAZARD_DECODERS))) {
			if (earlier >= WARM_UP_RUNS)
				from = count_refill(run, restart, from, 1);
			*restart = (struct restart){ run->node, CAUSE_FRONTEND, run->fetched };
		}
		if (earlier >= WARM_UP_RUNS)
			count_run(trip, run, earlier, restart, from);
		earlier++;
	}
}
