// SPDX-License-Identifier: GPL-2.0
/* What the events at an instruction, and the stops of issue before it, claim of its wait. */
#include "analysis/causes/claims.h"

/* The usual cost of an instruction's misses counts as much as so many samples of their stalls. */
#define COST_SAMPLES 4
/* And as much as so many of its events in timed trips. */
#define COST_REPLAYS 20.0
/* Of a hit in the second-level TLB, in Intel's optimization manual. */
#define TLB_HIT_CYCLES 7
/* The wait for a line of code may fall on any one of about so many. */
#define LINE_INSTRUCTIONS 10

/* A line that was on its way counts only if it stalled. */
double events_at(const struct node *node)
{
	double events = 0;

	for_each_cause(cause)
		if (cause != CAUSE_MISPREDICT && cause != CAUSE_FRONTEND && cause != CAUSE_MEMORY)
			events += node->events[cause].estimate;
	return fmax(events, may_miss(node) * node->stalls[CAUSE_L2].estimate /
				    cause_table[CAUSE_L3].cost.usual);
}

double mispredicts_not_taken(const struct flow *flow, const struct node *branch)
{
	const double fallen = fallen_runs(branch);

	if (branch->op.length && branch->op.branch != BRANCH_CONDITIONAL)
		return 0;
	if (!(flow->sampled & CAUSE_BIT(CAUSE_MISPREDICT)))
		/* A predictor that errs one way errs about as often the other way. */
		return branch->op.length ? fmin(branch->taken_mispredicts, fallen) : 0;
	return fmin(fmax(branch->events[CAUSE_MISPREDICT].estimate - branch->taken_mispredicts, 0),
		    flow->timed ? fallen : INFINITY);
}

static void claim_events(const struct flow *flow, struct claims *claims, struct node *owner,
			 enum cause cause, double events)
{
	if (events > 0)
		claim(claims, owner, cause, events * event_cost_at(flow, owner, cause),
		      events * cause_table[cause].cost.high);
}

/* Those that were replayed have left their cycles among the refills. A usual cost stands in for the rest. */
static void claim_stops(const struct flow *flow, struct claims *claims, const struct node *node,
			struct node *owner, enum cause cause, double events)
{
	const double replayed = flow->timed && node->runs ? events * node->replays / node->runs : 0;

	claim(claims, owner, cause,
	      events * flow->costs[cause] * PRIOR_REPLAYS / (PRIOR_REPLAYS + replayed),
	      events * cause_table[cause].cost.high);
}

/* On any level of memory. Those on each include the slower ones', but for chance. */
double stalls_at(const struct node *node)
{
	const struct sampled *stalls = node->stalls;

	return fmax(stalls[CAUSE_L2].estimate,
		    fmax(stalls[CAUSE_L3].estimate, stalls[CAUSE_DRAM].estimate));
}

/* Top-down has page walks under L1_Bound, so they are not among the stalls. */
static bool is_miss(const struct claim *claim)
{
	return cause_table[claim->cause].memory_level || claim->cause == CAUSE_SHARING ||
	       claim->cause == CAUSE_MEMORY;
}

/*
 * Stall cycles measure what the misses cost, and the more samples they have, the more they count.
 * Stalls beyond all events are for a line that a prefetcher had asked for, say.
 */
static void fit_to_stalls(const struct flow *flow, struct node *node, struct claims *claims)
{
	const struct sampled *sampled = &node->stalls[CAUSE_L2];
	const double stalls = sampled->estimate ?: stalls_at(node);
	const double prior = COST_SAMPLES * flow->stall_period;
	double likely = 0, most = 0, factor;

	for_each_of(claim, claims->of, claims->count) {
		likely += is_miss(claim) * claim->likely;
		most += is_miss(claim) * claim->most;
	}
	factor = likely ? fmin((stalls + prior) / (likely + prior), most / likely) : 0;
	for_each_of(claim, claims->of, claims->count)
		claim->likely *= is_miss(claim) ? factor : 1;
	claim(claims, node, CAUSE_MEMORY,
	      stalls * (1 - 1 / sqrt(sampled->samples + 1)) - factor * likely, 2 * stalls);
}

/* Where no counter measures the stalls, the time that the trips left for them does. */
static void fit_to_replay(const struct node *node, struct claims *claims)
{
	const double cycles = node->runs * node->stall_cycles / node->replays;
	const double events = node->hazard_rates[HAZARD_STALL] * node->replays;
	const double weight = events / (events + COST_REPLAYS);
	double likely = 0;

	for_each_of(claim, claims->of, claims->count)
		likely += claim->cause == CAUSE_FRONTEND ? 0 : claim->likely;
	for_each_of(claim, claims->of, claims->count)
		if (claim->cause != CAUSE_FRONTEND)
			claim->likely *= 1 - weight + weight * cycles / likely;
}

/* The translation comes before the access, so overlap hides it first. */
static void claim_for_tlb_hits(const struct flow *flow, struct node *node, struct claims *claims)
{
	const double cycles = node->clues[CLUE_TLB_HITS].estimate * TLB_HIT_CYCLES;
	double exposed = 0, usual = 0;

	for (enum cause level = CAUSE_L2; level <= CAUSE_DRAM; level++) {
		exposed += node->events[level].estimate * flow->costs[level];
		usual += node->events[level].estimate * cause_table[level].cost.usual;
	}
	exposed = usual ? fmin(fmin(exposed, node->wait) / usual, 1) : 1;
	claim(claims, node, CAUSE_TLB,
	      cycles * exposure_at(node, TLB_HIT_CYCLES, exposed * exposed),
	      LATENCY_SLACK * cycles);
}

/*
 * Most loads of a line that is on its way cost nothing. Where stalls were sampled, those show all but
 * one sample's worth of them. Else they get what the instruction would not have waited anyway.
 */
static double room_for_arrivals(const struct flow *flow, const struct node *node)
{
	const double own =
		node->replays ? node->runs * (node->late + node->moved) / node->replays : 0;

	return flow->stall_period ?: fmax(node->wait - own, 0) + sample_cycles(flow);
}

/* The first instruction on the right path waits for the recovery from a mispredict. */
void claim_for_events(const struct flow *flow, struct node *node, struct claims *claims)
{
	/* Without the code, the branch stands in for the instruction after it. */
	struct node *branch = node->op.length ? node->previous : node;

	for (enum cause cause = CAUSE_MISPREDICT + 1; cause < NR_CAUSES; cause++) {
		double timed = node->retire_cycles[cause], events = node->events[cause].estimate;

		if (cause == CAUSE_STORE_FORWARD && node->blocked && flow->timed &&
		    !(flow->sampled & CAUSE_BIT(cause)))
			events = node->runs * node->blocked / node->replays;
		if (cause == CAUSE_MEMORY && events) {
			const double room = room_for_arrivals(flow, node);

			events = fmin(events, room / flow->costs[cause]);
			if (!flow->stall_period)
				timed = fmin(timed, room);
		}
		if (timed)
			claim(claims, node, cause, timed, LATENCY_SLACK * timed);
		else if (cause == CAUSE_LOCK) /* its cost does not stretch as that of a miss does */
			claim(claims, node, cause, events * flow->costs[cause],
			      events * flow->costs[cause]);
		else if (cause == CAUSE_FRONTEND)
			claim_stops(flow, claims, node, node, cause, events);
		else
			claim_events(flow, claims, node, cause, events);
	}
	if (flow->stall_period && (may_miss(node) || node->op.stores))
		fit_to_stalls(flow, node, claims);
	else if (node->replays && flow->result->blocks->len && !costs_are_measured(node))
		fit_to_replay(node, claims);
	if (node->clues[CLUE_TLB_HITS].estimate)
		claim_for_tlb_hits(flow, node, claims);
	claim(claims, node, CAUSE_MEMORY, buffer_stall_cycles(node), node->wait);
	if (branch)
		claim_stops(flow, claims, node, branch, CAUSE_MISPREDICT,
			    mispredicts_not_taken(flow, branch));
	for_each_way(way, node->ways_in)
		claim_stops(flow, claims, node, way->from, CAUSE_MISPREDICT, way->mispredicts);
	for (const struct refill *refill = node->refills; refill; refill = refill->next) {
		const double cycles = node->runs * refill->cycles / node->replays;

		claim(claims, refill->stopper, refill->cause, cycles,
		      cycles * (refill->cause == CAUSE_FRONTEND ? LINE_INSTRUCTIONS :
								  LATENCY_SLACK));
	}
}

double event_cycles(const struct flow *flow, struct node *node)
{
	struct claims claims = { 0 };
	double cycles = 0;

	claim_for_events(flow, node, &claims);
	for_each_of(claim, claims.of, claims.count)
		cycles += claim->likely;
	g_free(claims.of);
	return cycles;
}

/* Where samples are few, a wait may be for an event that none of them caught. */
void claim_for_unseen(const struct flow *flow, struct node *node, struct claims *claims)
{
	struct node *first = node;

	for (enum cause cause = CAUSE_L2; cause <= CAUSE_TLB; cause++)
		if (!node->events[cause].samples && can_suffer(node, cause))
			claim_events(flow, claims, node, cause, flow->unseen[cause]);
	if (can_suffer(node, CAUSE_FRONTEND) && !node->events[CAUSE_FRONTEND].samples)
		claim_stops(flow, claims, node, node, CAUSE_FRONTEND, flow->unseen[CAUSE_FRONTEND]);
	/* Without a replay, a late line also answers for the latencies that show behind its start. */
	while (!node->replays && !can_suffer(first, CAUSE_FRONTEND))
		first = first->previous;
	if (first != node)
		claim_stops(flow, claims, node, first, CAUSE_FRONTEND, late_lines(flow, first));
}
