// SPDX-License-Identifier: GPL-2.0
/*
 * Stores and prefetches retire without their lines, and wait only for room in a buffer that earlier
 * misses have filled. That may be sixty stores later, so no event of the instruction's own tells the
 * level. The lines that arrive around it do, as they do for a string instruction.
 */
#include "analysis/causes/flow.h"

/* Misses overlap, so a line costs less than its latency. Only the ratios matter. */
static const double fetch_costs[NR_CAUSES] = { [CAUSE_L2] = 2, [CAUSE_L3] = 5, [CAUSE_DRAM] = 14 };
/* A store that misses holds up the next for about as long whichever cache has its line. */
static const double store_costs[NR_CAUSES] = {
	[CAUSE_L2] = 2, [CAUSE_L3] = 2.2, [CAUSE_DRAM] = 7, [CAUSE_MEMORY] = 4
};

/* Where under this part of the runs miss, the buffer hides all but DRAM, which then weighs more. */
#define FEW_MISSES	 0.25
#define LONE_DRAM_WEIGHT 7
/* Of its runs, in a loop that goes round often enough to fill the store buffer. */
#define LOOPING 0.9
/* The lines of all the program's stores count for so much, beside those of the stores nearby. */
#define FAR_WEIGHT 0.01
/* A string instruction with fewer trips may have run in some slices and not in others. */
#define MIN_STRING_TRIPS 10

/* Lines by their level. CAUSE_MEMORY has those from beyond L2, where nothing tells more. */
struct lines {
	double of[NR_CAUSES];
};

static double lines_asked_for(const struct node *store)
{
	return store->clues[CLUE_STORE_HITS].estimate + store->clues[CLUE_STORE_MISSES].estimate;
}

static bool is_in_short_loop(const struct node *node)
{
	for_each_nearby(head, node)
		for_each_way(way, head->ways_in)
			if (head->rank <= node->rank && node->rank <= way->from->rank &&
			    way->runs > LOOPING * node->runs)
				return true;
	return false;
}

/* Split stores fill the buffer too, and so does a loop that stores faster than L1 can take it. */
static double sampled_stalls(const struct node *store)
{
	const struct sampled *stalls = &store->clues[CLUE_STORE_STALLS];

	if (!stalls->estimate || !only_stores(store) || store->events[CAUSE_SPLIT].estimate ||
	    (keeps_unit_busy(store) && is_in_short_loop(store)))
		return 0;
	return stalls->estimate;
}

/* No event counts the prefetches that found no buffer. Each cycle beyond their turns, and chance, is one. */
static double runs_that_missed(const struct node *node)
{
	const double turns = MOVING_CYCLES * node->runs;

	if (node->op.prefetches)
		return CLAMP(node->wait - turns - turns / sqrt(node->samples + 1), 0, node->runs);
	return node->wait > turns ? lines_asked_for(node) : 0;
}

double buffer_stalled_runs(const struct node *node)
{
	return fmax(runs_that_missed(node),
		    sampled_stalls(node) / cause_table[CAUSE_MEMORY].cost.usual);
}

double buffer_stall_cycles(const struct node *node)
{
	return fmax(runs_that_missed(node) * cause_table[CAUSE_MEMORY].cost.low,
		    sampled_stalls(node));
}

/* L3 counts every line, so those of loads are taken out. */
static struct lines lines_near(const struct flow *flow, const struct node *node)
{
	double clues[NR_CLUES] = { 0 }, far = 0, dram = 0, streamed = 0, near, missed;

	for_each_nearby(other, node) {
		for_each_clue(clue)
			clues[clue] += other->clues[clue].estimate;
		far += other->clues[CLUE_FAR_LINES].estimate - misses_from(other, CAUSE_L3);
		dram += other->clues[CLUE_DRAM_LINES].estimate - misses_from(other, CAUSE_DRAM);
		if (other->op.loads && may_miss(other))
			streamed += other->runs * other->op.size / LINE_BYTES;
	}
	near = clues[is_plain_store(node) ? CLUE_STORE_HITS : CLUE_PREFETCH_HITS];
	missed = clues[CLUE_STORE_MISSES];
	if (!flow->has_dram_lines)
		return (struct lines){ { [CAUSE_L2] = near, [CAUSE_MEMORY] = missed } };
	far = fmax(fmax(far, dram), 0);
	/*
	 * L2's prefetcher runs ahead of a stream of stores, so some of their hits are lines from further
	 * away: those that it cannot have fetched for the loads.
	 */
	if (is_plain_store(node)) {
		far = CLAMP(far - streamed, missed, missed + near);
		near -= far - missed;
	}
	dram = CLAMP(dram, 0, far);
	return (struct lines){
		{ [CAUSE_L2] = near, [CAUSE_L3] = far - dram, [CAUSE_DRAM] = dram }
	};
}

static void add_lines(struct lines *sum, const struct lines *lines, double weight)
{
	for_each_cause(cause)
		sum->of[cause] += weight * lines->of[cause];
}

/* Those of all the program's stores. */
static struct lines stored_lines(const struct flow *flow)
{
	struct lines all = { 0 };

	for_each_item(const struct node, node, flow->nodes) {
		struct lines near;
		double lines = 0;

		if (!is_plain_store(node) || !lines_asked_for(node))
			continue;
		near = lines_near(flow, node);
		for_each_cause(cause)
			lines += near.of[cause];
		add_lines(&all, &near, lines_asked_for(node) / lines);
	}
	return all;
}

/* Where not all hits in L2 are counted, the other lines get no more than their whole latency. */
static void find_levels(const struct flow *flow, struct node *node, const struct lines *stored)
{
	struct lines lines = lines_near(flow, node);
	const double *costs = is_plain_store(node) ? store_costs : fetch_costs;
	double all = 0, most = is_plain_store(node) ? INFINITY : 0, cycles;

	if (sampled_stalls(node))
		add_lines(&lines, stored, FAR_WEIGHT);
	if (is_plain_store(node) && runs_that_missed(node) < FEW_MISSES * node->runs)
		lines.of[CAUSE_DRAM] *= LONE_DRAM_WEIGHT;
	for_each_cause(cause) {
		all += lines.of[cause] * costs[cause];
		most += lines.of[cause] * cause_table[cause].cost.usual;
	}
	if (!all)
		return;
	cycles = fmin(node->cycles[CAUSE_MEMORY], most);
	node->cycles[CAUSE_MEMORY] -= cycles;
	for_each_cause(cause)
		node->cycles[cause] += cycles * lines.of[cause] * costs[cause] / all;
}

static bool goes_by_lines(const struct flow *flow, const struct node *node)
{
	if (node->op.repeats)
		return node->runs > 2 * MIN_STRING_TRIPS * flow->fewest_runs;
	/* A load of a line on its way has no level either, unless its stalls were sampled. */
	return only_stores(node) || node->op.prefetches ||
	       (node->events[CAUSE_MEMORY].estimate && !flow->stall_period);
}

void buffers_find_levels(struct flow *flow)
{
	const struct lines stored = stored_lines(flow);

	for_each_item(struct node, node, flow->nodes)
		if (node->cycles[CAUSE_MEMORY] && goes_by_lines(flow, node))
			find_levels(flow, node, &stored);
}
