// SPDX-License-Identifier: GPL-2.0
/* Times a trip on a core that has only a front end, a width, a window and latencies. */
#include "analysis/causes/replay.h"

#define QUEUED_INSTRUCTIONS 64.0 /* between the front end and issue */

/* A store's data can be forwarded as soon as it is there. */
unsigned int result_latency(const struct node *node)
{
	return is_fused_branch(node) || only_stores(node) ? 0 : node->op.latency;
}

/* The front end brings a line in a cycle. It works ahead of issue, and its queue hides short delays. */
static void fetch(const struct trip *trip, struct run *run, bool restarts)
{
	run->fetched = restarts ? run->resumed : run[-1].fetched;
	if (!restarts && (run->line_before || struck(run, HAZARD_LATE_LINE)))
		run->fetched = later(run->fetched + 1 + later(run->delays[HAZARD_DECODERS], 0),
				     run->resumed - QUEUED_INSTRUCTIONS / trip->width);
	run->fetched += later(run->delays[HAZARD_LATE_LINE], 0);
}

static void issue(const struct trip *trip, struct run *run)
{
	const struct run *before = run - 1;
	/* A mispredict is noticed only when the branch executes. */
	const double recovered =
		later(before->issued, before->ready) + run->delays[HAZARD_MISPREDICT];
	/* A taken branch costs about a slot. */
	const double slots = !is_fused_branch(run->node) + (run == trip->runs);
	const bool stopped = follows_stop(run);

	run->resumed = later(later(before->issued, recovered), stopped ? before->ready - 1 : 0);
	fetch(trip, run, stopped || struck(run, HAZARD_MISPREDICT));
	run->issued = later(run->resumed, run->fetched) + slots / trip->width;
	if (trip->before + (run - trip->runs) >= WINDOW)
		run->issued = later(run->issued, run[-WINDOW].retired);
}

static void wait_for_inputs(struct run *run, int first, int end)
{
	for (int input = first; input < end; input++) {
		const uint8_t back = run->inputs[input];

		/* Of two that come at once, the younger had less time to spare. */
		if (back && (run[-back].ready > run->ready ||
			     (run[-back].ready == run->ready && back < run->awaited))) {
			run->ready = run[-back].ready;
			run->awaited = back;
		}
	}
}

static void execute(struct run *run)
{
	const struct operation *op = &run->node->op;

	run->ready = run->issued;
	run->awaited = 0;
	wait_for_inputs(run, INPUT_BASE, INPUT_OPERANDS);
	run->addressed = later(run->ready, run[-1].fence);
	if (op->loads)
		run->ready = run->addressed + LOAD_LATENCY;
	wait_for_inputs(run, INPUT_OPERANDS, NR_INPUTS);
	run->ready = later(run->ready + result_latency(run->node),
			   cycle_of(run[-1].retired) + run->delays[HAZARD_STALL]);
	run->fence = op->locked ? run->ready : run[-1].fence;
}

/* Nothing retires after a taken branch in its cycle: no trip takes less than one. */
static void retire(const struct trip *trip, struct run *run)
{
	const double slots = !is_fused_branch(run->node);
	const double turn = run == trip->runs ? cycle_of(run[-1].retired) + 1 :
						run[-1].retired + slots / RETIRE_WIDTH;

	run->retired = later(turn, cycle_of(run->ready));
}

double pipeline_time(const struct trip *trip)
{
	for_each_run(run, trip) {
		issue(trip, run);
		execute(run);
		retire(trip, run);
	}
	return cycle_of(trip->runs[trip->length - 1].retired);
}
