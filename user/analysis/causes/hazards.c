// SPDX-License-Identifier: GPL-2.0
/*
 * Decides what held up a replayed trip. The samples say how often each instruction meets a hazard, and
 * the LBR's cycles say whether one did this time. Say a block takes 6 cycles without any, and its
 * load misses in one run of 50. A trip of 200 cycles then had the miss, and a trip of 6 did not.
 */
#include "analysis/causes/replay.h"

/* By so much a trip outlasts its replay for no reason that the samples show, on average. */
#define MODEL_ERROR 0.3
/* Longer than any wait that could hide it. */
#define PROBE_CYCLES 1e6

struct risk {
	double rate;   /* in a run */
	double cycles; /* on average */
	double most;   /* the longest surplus that it can be blamed for */
};

#define for_each_hazard(hazard, first) \
	for (enum hazard hazard = (first); (hazard) < NR_HAZARDS; (hazard)++)

/* An assist and a clear empty the pipeline. A store stalls only at issue, when the buffer is full. */
static enum cause stops_issue(const struct node *node, double stalls)
{
	static const enum cause causes[] = { CAUSE_ASSIST, CAUSE_CLEAR, CAUSE_SPLIT };

	for_each_of(cause, causes, G_N_ELEMENTS(causes) - !only_stores(node))
		if (2 * node->events[*cause].estimate > stalls)
			return *cause;
	return only_stores(node) && 2 * buffer_stalled_runs(node) > stalls ? CAUSE_MEMORY :
									     CAUSE_UNEXPLAINED;
}

void hazards_find_rates(const struct flow *flow, struct node *node)
{
	const struct node *branch = node->previous;
	const double stalls = node->op.divides || node->op.locked ?
				      node->runs :
				      events_at(node) + buffer_stalled_runs(node);
	float *rates = node->hazard_rates;

	if (node->wait) {
		rates[HAZARD_STALL] = fmin(stalls / node->runs, 1);
		node->stops_issue = stops_issue(node, fmin(fmin(stalls, node->runs), node->wait));
	}
	if (branch && branch->op.branch && fallen_runs(branch))
		rates[HAZARD_MISPREDICT] =
			mispredicts_not_taken(flow, branch) / fallen_runs(branch);
	rates[HAZARD_LATE_LINE] = fmin(late_lines(flow, node) / node->runs, 1);
	if (node->clues[CLUE_DECODED].estimate)
		rates[HAZARD_DECODERS] =
			fmin(node->clues[CLUE_DECODED].estimate / fetches_at(node), 1);
}

/* They take 16 bytes in a cycle, and 32 from Golden Cove on. A taken branch costs them one more. */
static double decoder_cycles(const struct trip *trip, const struct run *run)
{
	const struct node *last = run[-1].node;
	const double bytes = last->site.start + last->op.length - run->line_before->site.start;

	return later(bytes / (trip->width < 6 ? 16 : 32) - 1, 0) + (run == trip->runs);
}

static struct risk risk_of_cause(double rate, enum cause cause)
{
	return (struct risk){ rate, cause_table[cause].cost.usual, cause_table[cause].cost.high };
}

static inline struct risk risk_of(const struct trip *trip, const struct run *run,
				  enum hazard hazard)
{
	const struct node *node = hazard == HAZARD_DECODERS ? run->line_before : run->node;
	const double rate = node ? node->hazard_rates[hazard] : 0;
	double wait;

	/* The LBR has a flag for the branch that leads into a trip. */
	if (!node || !rate || (hazard == HAZARD_MISPREDICT && run == trip->runs))
		return (struct risk){ 0 };
	switch (hazard) {
	case HAZARD_STALL: /* it costs a cycle at least, beyond the one that opens a trip */
		wait = node->wait / node->runs;
		wait = later(wait - (run == trip->runs), LEAST_EXPOSED * wait);
		return (struct risk){ MIN(rate, wait), later(wait / rate, 1), INFINITY };
	case HAZARD_MISPREDICT:
		return risk_of_cause(rate, CAUSE_MISPREDICT);
	case HAZARD_LATE_LINE:
		return risk_of_cause(rate, CAUSE_FRONTEND);
	default: /* their time is known, and does not stretch */
		return (struct risk){ rate, decoder_cycles(trip, run), 0 };
	}
}

static bool happens(double chance, uint64_t *draws)
{
	return chance > 0 && 0x1p-32 * (double)(scramble(++*draws) >> 32) < chance;
}

static bool strike_by_chance(const struct trip *trip, enum hazard first, uint64_t *draws)
{
	bool any = false;

	for_each_run(run, trip) {
		for_each_hazard(hazard, first) {
			const struct risk risk = risk_of(trip, run, hazard);

			if (happens(risk.rate, draws)) {
				run->delays[hazard] = risk.cycles;
				any = true;
			}
		}
	}
	return any;
}

void hazards_draw(const struct trip *trip, uint64_t *draws)
{
	strike_by_chance(trip, HAZARD_STALL, draws);
	pipeline_time(trip);
}

/*
 * A hazard of issue adds nothing to the trip's cycles if an earlier wait hides it. So
 * those are drawn by chance, and as many are kept as the trip has time for. Returns its end.
 */
static double delay_issue(const struct trip *trip, double due, uint64_t *draws)
{
	const double plain = pipeline_time(trip);
	double end;

	if (!strike_by_chance(trip, HAZARD_MISPREDICT, draws))
		return plain;
	end = pipeline_time(trip);
	if (end <= later(due, plain))
		return end;
	for_each_run(run, trip)
		for_each_hazard(hazard, HAZARD_MISPREDICT)
			if (struck(run, hazard) && risk_of(trip, run, hazard).rate &&
			    happens((end - due) / (end - plain), draws))
				run->delays[hazard] = NO_DELAY;
	return pipeline_time(trip);
}

/* Lomax's, whose tail is long: most misses cost little, and a few cost hundreds of cycles. */
static double density(double cycles, double mean)
{
	const double sum = cycles + mean;

	return 2 * mean * mean / (sum * sum * sum);
}

/* Draws the delay that is to blame for a surplus of cycles, by Bayes's rule. NULL for none. */
static float *draw_culprit(const struct trip *trip, double surplus, uint64_t *draws)
{
	double all = density(surplus, MODEL_ERROR);
	float *culprit = NULL;

	for_each_run(run, trip) {
		for_each_hazard(hazard, HAZARD_STALL) {
			const struct risk risk = risk_of(trip, run, hazard);
			double odds;

			if (surplus > risk.most)
				continue;
			odds = risk.rate * density(surplus, risk.cycles);
			all += odds;
			if (happens(odds / all, draws))
				culprit = &run->delays[hazard];
		}
	}
	return culprit;
}

double hazards_fit(const struct trip *trip, unsigned int cycles, uint64_t *draws)
{
	const double due = cycle_of(trip->runs[-1].retired) + cycles;
	const double end = delay_issue(trip, due, draws);
	float *culprit;

	/* The real core was faster, so all its work was further ahead of retirement. */
	if (end > due) {
		trip->runs[-1].retired += end - due;
		trip->runs[-1].fetched -= end - due;
		return end - pipeline_time(trip);
	}
	culprit = end < due ? draw_culprit(trip, due - end, draws) : NULL;
	if (!culprit)
		return due - end;
	/* Once nothing hides it, each cycle more of a delay ends the trip one cycle later. */
	*culprit = PROBE_CYCLES;
	*culprit += due - pipeline_time(trip);
	return due - pipeline_time(trip);
}
