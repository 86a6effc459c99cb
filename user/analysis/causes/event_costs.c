// SPDX-License-Identifier: GPL-2.0
/* What each cause's events cost, over the whole run and at one instruction. */
#include "analysis/causes/flow.h"

#include "capture/roles.h"

/* Of the usual cost of a miss, whatever the stall counters say. */
#define LEAST_MEAN_EXPOSED 0.003
#define MOST_MEAN_EXPOSED  2

static double events_estimate(const struct result *result, const char *core, const char *role)
{
	const struct result_event *event = events_find_role(result, core, role);

	return event ? event->period * event_scale(result, event) : NAN;
}

/* On this level of memory or a slower one. */
static double stalls_of(const struct result *result, const char *core, enum cause level)
{
	const struct cause_event *stalls = &cause_table[level].stalls;
	const double counted = events_total(result, core, stalls->counted_role);

	return isnan(counted) ? events_estimate(result, core, stalls->role) : counted;
}

static double own_stalls(const struct result *result, const char *core, enum cause level)
{
	const double stalls =
		stalls_of(result, core, level) -
		(cause_has_next_level(level) ? stalls_of(result, core, level + 1) : 0);

	return stalls < 0 ? 0 : stalls;
}

static double served_by(const struct result *result, const char *core, enum cause level)
{
	return fmax(events_estimate(result, core, cause_table[level].event.role), 0);
}

/*
 * Of one load that the level serves. It is known to miss a level only once that would have answered,
 * so it has its share of the stalls on each nearer one. NAN if they were not counted.
 */
static double stalls_of_each(const struct result *result, const char *core, enum cause level)
{
	double stalls = 0, loads = 0;

	for (enum cause other = CAUSE_DRAM; other >= CAUSE_L2; other--) {
		const double own = own_stalls(result, core, other);

		loads += served_by(result, core, other);
		if (other == level || (other < level && !isnan(own)))
			stalls += own / loads;
	}
	return stalls;
}

/*
 * The stall counters show how much of each level's latency this program leaves exposed. They count a
 * line from another core with the hits in L3. They leave out page walks, so those go by L2.
 */
static double cost_of(const struct flow *flow, enum cause cause)
{
	const enum cause level = cause == CAUSE_TLB	? CAUSE_L2 :
				 cause == CAUSE_SHARING ? CAUSE_L3 :
							  cause;
	const char *core = flow->clock ? flow->clock->event.core : NULL;
	double usual = cause_table[level].cost.usual, exposed = NAN;

	if (level == CAUSE_L3 && served_by(flow->result, core, level))
		usual += cause_table[CAUSE_SHARING].cost.usual *
			 served_by(flow->result, core, CAUSE_SHARING) /
			 served_by(flow->result, core, level);
	if (cause_table[level].memory_level)
		exposed = stalls_of_each(flow->result, core, level) / usual;
	exposed = isfinite(exposed) ? CLAMP(exposed, LEAST_MEAN_EXPOSED, MOST_MEAN_EXPOSED) : 1;
	/* The walk comes before the access, so overlap hides it first. */
	if (cause == CAUSE_TLB)
		exposed *= pow(fmin(exposed, 1), 2);
	return cause_table[cause].cost.usual * exposed;
}

void event_costs_measure(struct flow *flow)
{
	for_each_cause(cause)
		flow->costs[cause] = cost_of(flow, cause);
}

/* A load with a lead of 10 cycles shows 4 of a latency of 14, and 240 of one of 250. */
double exposure_at(const struct node *load, double latency, double prior)
{
	double sum = PRIOR_REPLAYS * prior;

	for (int bits = 0; bits < NR_LEADS; bits++) {
		const double lead = bits ? 1.5 * (1 << bits) - 0.5 : 0.3;

		sum += load->leads[bits] * fmax(1 - lead / latency, 0);
	}
	return sum / (load->replays + PRIOR_REPLAYS);
}

/*
 * The replay knows what overlaps this load, but no real latency. The stall counters know the latencies,
 * but only as a mean over all loads. Each is off by some factor, so their geometric mean is taken.
 */
double event_cost_at(const struct flow *flow, const struct node *node, enum cause cause)
{
	const double usual = cause_table[cause].cost.usual, mean = flow->costs[cause];

	if (!node->op.loads || cause == CAUSE_ASSIST || cause == CAUSE_CLEAR)
		return mean;
	return sqrt(mean * usual *
		    fmax(exposure_at(node, usual + LOAD_LATENCY, mean / usual), LEAST_EXPOSED));
}

static struct cause_total total_for(const struct flow *flow, const char *core, enum cause cause)
{
	const struct result *result = flow->result;
	double waits = 0, spikes = 0, cycles = 0;
	const double events = events_estimate(result, core, cause_table[cause].event.role);

	for_each_item(const struct node, node, flow->nodes)
		waits += node->site.core == core ? node->cycles[cause] : 0;
	for_each_item(const struct block, block, result->blocks) {
		if (block->site.core != core)
			continue;
		cycles += block->cycles.sum;
		if (block->evidence)
			spikes += block->evidence->causes[cause].spike_cost * block->cycles.sum;
	}
	return (struct cause_total){
		.cause = cause,
		.core = core,
		.events = events,
		.stall_share =
			own_stalls(result, core, cause) / events_total(result, core, ROLE_CYCLES),
		.spike_cost = spikes / cycles,
		.cycles_each = waits && events ? waits / events : NAN,
	};
}

void event_costs_sum_up(struct flow *flow)
{
	GArray *totals = pool_array(&flow->result->pool, struct cause_total);

	for_each_item(const struct result_event, event, flow->result->events) {
		if (g_strcmp0(event->event.role, ROLE_TIMING) || !event->pairs)
			continue;
		for_each_cause(cause)
			if (cause <= CAUSE_DRAM || flow->sampled & CAUSE_BIT(cause))
				g_array_append_vals(totals,
						    (struct cause_total[]){ total_for(
							    flow, event->event.core, cause) },
						    1);
	}
	flow->explanation->totals = totals;
}
