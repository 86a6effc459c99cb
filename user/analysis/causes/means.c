// SPDX-License-Identifier: GPL-2.0
/* The mean trip of a block that nothing timed: the sum of its instructions' waits over their runs. */
#include "analysis/causes/flow.h"

#define Z_95 1.96
/* A block that lies in fewer stacks has too uncertain a count to divide by. */
#define MIN_STACKS 10
/* A sample tells which group of instructions retired, and a group can straddle two blocks. */
#define EDGE_CYCLES 1

static bool has_samples_of(const struct capture_info *info, enum event_kind counts)
{
	for_each_of(event, info->events, info->nr_events)
		if (event->samples && event->counts == counts)
			return true;
	return false;
}

/* Cycles and runs must be of the same work, so each file needs both. */
bool means_are_known(const struct result *result, const struct result_event *clock)
{
	for_each_item(const struct capture, capture, result->captures)
		if (!has_samples_of(capture_info(capture), COUNTS_CYCLES) ||
		    !has_samples_of(capture_info(capture), COUNTS_TAKEN_BRANCHES))
			return false;
	return counted_has_runs(result) && clock && clock->event.counts == COUNTS_CYCLES;
}

/* Both the samples of cycles and the stacks are Poisson counts. One more sample covers a block with none. */
static void estimate(const struct flow *flow, const struct stretch *stretch)
{
	struct counted_block *block = stretch->counted;
	const double period = sample_cycles(flow);
	double mean = 0, variance = pow(period / block->runs, 2), error;

	for_each_node(node, stretch) {
		/* Without the code, a sample stays where it fell. */
		const double cycles = node->wait + node->cycles[CAUSE_UNEXPLAINED];

		mean += cycles / node->runs;
		variance += node->samples ? pow(cycles / node->runs, 2) / node->samples : 0;
	}
	variance += mean * mean * block->runs_variance / pow(block->runs, 2);
	error = Z_95 * sqrt(variance) + EDGE_CYCLES;
	block->time_share = mean * block->runs / flow->cycles;
	if (pow(block->runs, 2) < MIN_STACKS * block->runs_variance)
		return;
	block->mean = mean;
	block->interval[0] = fmax(mean - error, 0);
	block->interval[1] = mean + error;
}

void means_estimate(struct flow *flow)
{
	double owed = 0;

	if (!flow->timed || !flow->result->counted->len || !flow->cycles)
		return;
	for_each_item(const struct stretch, stretch, flow->stretches)
		estimate(flow, stretch);
	counted_rank(flow->result);
	/* A chain's round takes each trip for an average one. What is rounded off goes to the next. */
	for_each_element(struct step, step, flow->steps) {
		const struct counted_block *block = step->stretch->counted;

		owed += fmin(block->time_share * flow->cycles / block->runs, CYCLES_SATURATED - 1);
		step->cycles = owed;
		owed -= step->cycles;
	}
}
