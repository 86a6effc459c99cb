// SPDX-License-Identifier: GPL-2.0
/* Charges each cycle to the instruction that retirement waited for. */
#include "analysis/causes/flow.h"

/* How much slower than expected a block's instructions may be, before something else is blamed. */
#define SLACK 1.5

/* Of the wait for a line of code, the part that is sampled before its first instruction has run. */
#define BEFORE_LINE 0.25

/* The part of a latency that is taken to show, before the replay has said more. */
#define GUESSED_EXPOSURE 0.1
/* The replay may be wrong, so the guess keeps this weight beside it. */
#define GUESS_WEIGHT 0.03

/* In a cache, a string instruction would move 5 MB or more in so many cycles. */
#define UNCACHED_STRING_CYCLES 5e5
#define BURST_RUNS	       3

/* For each run of it. It only has to say which of a few instructions is the likelier. */
static double expected_wait(const struct flow *flow, struct node *node)
{
	const double runs = node->runs ?: flow->fewest_runs;
	const double cycles = own_cycles(node) + event_cycles(flow, node);

	return (runs ? cycles / runs : 1) +
	       GUESSED_EXPOSURE * latency_of(node) * (1.0 / (node->replays + 1) + GUESS_WEIGHT);
}

/* The instruction that falls through to @node, or NULL. */
static struct node *falls_into(const struct flow *flow, const struct node *node)
{
	struct node *before = node->previous;

	if (!before || before->op.branch > BRANCH_CONDITIONAL)
		return NULL;
	/* Without the code, a known address nearby is the one before only if it has reason to be slow. */
	return before->op.length || event_cycles(flow, before) ? before : NULL;
}

/* Code that no stack saw did run, since it has samples. */
static double runs_into(const struct flow *flow, const struct node *before, double fetched)
{
	if (!before->next->ways_in && !(fetched && flow->timed))
		return 1;
	return before->runs ? fallen_runs(before) : flow->fewest_runs;
}

static void charge(struct node *node, double cycles, double samples)
{
	node->wait += cycles;
	node->samples += samples;
}

/*
 * A PMI lets the instruction that retirement waits for finish, so the sample has the address of the
 * next one. At a branch's target that may be any of several, each as likely as it is slow.
 * While the front end waits for a line, there is none to finish.
 */
static void charge_before(const struct flow *flow, struct node *node, double cycles, double samples)
{
	struct node *before = falls_into(flow, node);
	const double fetched = BEFORE_LINE * late_lines(flow, node) * flow->costs[CAUSE_FRONTEND];
	const struct way_in fall = { node->ways_in, before,
				     before ? runs_into(flow, before, fetched) : 0, 0 };
	const struct way_in *ways = before ? &fall : node->ways_in;
	double all = 0, line;

	for_each_way(way, ways)
		all += way->runs * first_of_pair(way->from)->expected;
	/* Runs that are a guess cannot be weighed against the line's cycles. */
	line = fetched ? fmin(fetched / (flow->timed ? fetched + all : cycles), 1) : 0;
	charge(node, cycles * line, samples * line);
	if (!all) {
		node->cycles[CAUSE_UNEXPLAINED] += cycles * (1 - line);
		node->samples += samples * (1 - line);
		return;
	}
	for_each_way(way, ways) {
		const double part =
			(1 - line) * way->runs * first_of_pair(way->from)->expected / all;

		charge(first_of_pair(way->from), cycles * part, samples * part);
	}
}

static double slowness(const struct node *node)
{
	return log1p(fmax(node->expected, node->op.divides * node->op.latency));
}

/* A precise sample may be on the slow instruction itself. The capture as a whole shows which. */
static bool lands_on_it(struct flow *flow, const struct result_event *clock)
{
	double on = 0, after = 0;

	for_each_item(const struct instruction, instruction, flow->result->instructions) {
		struct node *node =
			instruction->event == clock ?
				flow_node(flow, &instruction->site, instruction->site.start) :
				NULL;

		if (!node || !node->previous || node->ways_in)
			continue;
		on += instruction->period * slowness(node);
		after += instruction->period * slowness(first_of_pair(node->previous));
	}
	return event_is_precise(clock) && on > SLACK * after;
}

/*
 * An interrupt does not wait for the end of rep stos. A turn does, so long ones fall in a single slice.
 * The first few that the waits saw may be the only burst there was, and stand for no others.
 */
static void charge_string(struct flow *flow, struct node *node, const struct instruction *sampled)
{
	const double cycles = sampled->period * event_scale(flow->result, sampled->event);
	/* In the run that an average sample fell in, so that short runs do not hide a long one. */
	const double other_samples = 2.0 * sampled->resumed / sampled->samples;
	const double runs = sampled->samples / (other_samples + 1);
	const double unseen = cycles * (1 - event_coverage(flow->result, sampled->event)) *
			      fmin(BURST_RUNS / runs, 1);

	if (other_samples * sampled->period / sampled->samples < UNCACHED_STRING_CYCLES)
		return charge(node, cycles, sampled->samples);
	flow->cycles -= unseen;
	node->cycles[CAUSE_DRAM] += cycles - unseen;
	node->samples += sampled->samples;
}

static void charge_samples(struct flow *flow, const struct result_event *clock)
{
	const double scale = event_scale(flow->result, clock);
	const bool exact = lands_on_it(flow, clock);

	for_each_item(const struct instruction, instruction, flow->result->instructions) {
		struct node *node =
			instruction->event == clock ?
				flow_node(flow, &instruction->site, instruction->site.start) :
				NULL;

		if (node && node->op.repeats)
			charge_string(flow, node, instruction);
		else if (node && exact)
			charge(first_of_pair(node), instruction->period * scale,
			       instruction->samples);
		else if (node)
			charge_before(flow, node, instruction->period * scale,
				      instruction->samples);
	}
}

/* What takes a block's cycles beyond those of its instructions: events, or else divides and locks. */
static double suspicion(const struct node *node, bool by_events)
{
	return by_events ? node->expected : node->op.divides || node->op.locked;
}

/* Without samples of time, a block's cycles are shared out by what its instructions should take. */
static void charge_block(const struct stretch *stretch)
{
	const struct histogram *trips = &stretch->block->cycles;
	const double endless = (double)trips->saturated * CYCLES_SATURATED / trips->count;
	double own = 0, suspects[2] = { 0 }, plain, rest;

	for_each_node(node, stretch) {
		own += own_cycles(node) / node->runs;
		suspects[false] += suspicion(node, false);
		suspects[true] += suspicion(node, true);
	}
	plain = own ? SLACK * own : (double)(stretch->site.end - stretch->site.start + 1);
	if (suspects[true])
		plain = fmin(plain, histogram_quantile(trips, 0.1));
	plain = fmin(plain, histogram_mean(trips) - endless);
	rest = fmax(histogram_mean(trips) - plain - endless, 0);
	for_each_node(node, stretch) {
		const bool by_events = suspects[true];

		if (own)
			node->wait += stretch->runs * plain * own_cycles(node) / node->runs / own;
		if (suspects[by_events])
			node->wait += stretch->runs * rest * suspicion(node, by_events) /
				      suspects[by_events];
	}
	stretch->first->cycles[CAUSE_UNEXPLAINED] +=
		stretch->runs *
		(endless + plain * !own + rest * (!suspects[true] && !suspects[false]));
}

/* A memory sample has its own latency and cause. A page walk comes on top of the access. */
static void charge_load(struct flow *flow, const struct instruction *load)
{
	struct node *node = flow_node(flow, &load->site, load->site.start);

	for (const struct load_source *source = load->sources; source; source = source->next) {
		const double walk = cause_table[CAUSE_TLB].cost.usual;
		const double weight = (double)load->period / load->samples;
		const double cycles = source->latency.sum * weight;
		const double locked = source->cause == CAUSE_SHARING ?
					      0 :
					      cycles * source->locked / source->samples;
		const double walks = (cycles - locked) * source->tlb_misses / source->samples *
				     walk / (walk + cause_table[source->cause].cost.usual);

		flow->cycles += cycles;
		if (!node)
			continue;
		node->cycles[CAUSE_LOCK] += locked;
		node->cycles[CAUSE_TLB] += walks;
		node->cycles[source->cause] += fmax(cycles - locked - walks, 0);
		node->samples += source->samples;
	}
}

double waits_total(const struct flow *flow)
{
	double cycles = 0;

	for_each_item(const struct instruction, instruction, flow->result->instructions)
		if (event_is_clock(flow, instruction->event))
			cycles +=
				instruction->period * event_scale(flow->result, instruction->event);
	return cycles;
}

void waits_from_samples(struct flow *flow)
{
	if (!flow->clock)
		return;
	for_each_item(struct node, node, flow->nodes)
		node->expected = expected_wait(flow, node);
	for_each_item(struct node, node, flow->nodes) {
		node->wait = node->samples = 0;
		memset(node->cycles, 0, sizeof(node->cycles));
	}
	flow->cycles = waits_total(flow);
	for_each_item(const struct result_event, event, flow->result->events)
		if (event_is_clock(flow, event))
			charge_samples(flow, event);
}

void waits_estimate(struct flow *flow)
{
	const struct result *result = flow->result;

	if (flow->clock) {
		flow->explanation->basis = BASIS_SAMPLES;
	} else if (flow->timed && !result->loads->len) {
		flow->explanation->basis = BASIS_BLOCKS;
		/* Before any wait is charged, since claims go by the waits too. */
		for_each_item(struct node, node, flow->nodes)
			node->expected = node->runs ? event_cycles(flow, node) / node->runs : 0;
		for_each_item(const struct stretch, stretch, flow->stretches)
			if (stretch->runs)
				charge_block(stretch);
	} else {
		flow->cycles = 0;
		for_each_item(const struct instruction, load, result->loads)
			charge_load(flow, load);
		flow->explanation->basis = flow->cycles ? BASIS_LOADS : BASIS_NONE;
	}
}
