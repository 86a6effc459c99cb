// SPDX-License-Identifier: GPL-2.0
/* Keeps an even sample of the branch stacks as traces, and counts how often each instruction ran. */
#include "analysis/causes/flow.h"

#include "analysis/pass.h"

/* The steps that are kept. */
#define STEPS_PER_BLOCK 256
#define MIN_STEPS	(1 << 16)
#define MAX_STEPS	(1 << 19)
/* Of code in all of them, which bounds the replay where blocks are long. */
#define MAX_STEP_BYTES (1 << 25)

/* Without stacks, a trace of so many instructions is guessed from each of the hottest addresses. */
#define GUESSED_TRACES	     512
#define GUESSED_INSTRUCTIONS 256

struct reading {
	struct flow *flow;
	double share, credit; /* of the stacks that are kept */
};

/*
 * Samples of cycles fall evenly in time, so a stack of 3,000 cycles is caught ten times as often
 * as one of 300. Its trips count a tenth as much.
 */
static double weight_of(const struct flow *flow, const struct capture_event *event,
			const struct sample *sample)
{
	double cycles = 0;

	if (!flow->clock || strcmp(event->name, flow->clock->event.name) != 0)
		return 1;
	for (uint32_t i = 0; i + 1 < sample->nr_branches; i++)
		cycles += pair_is_trip(sample->branches, i) * branch_cycles(&sample->branches[i]);
	return sample->nr_branches / fmax(cycles, 1);
}

static void add_stack(struct tally *tally, void *data)
{
	const struct sample *sample = tally->sample;
	const struct capture_event *event = &capture_info(tally->capture)->events[sample->event];
	const struct branch *stack = sample->branches;
	struct reading *reading = data;
	struct flow *flow = reading->flow;
	const bool counted = flow->result->counted->len;
	const struct stretch *previous = NULL;
	unsigned int depth = 0;
	double weight;

	if (sample->nr_branches < 2 ||
	    !(counted ? event_counts_runs(event) : has_every_branch(event)) ||
	    (reading->credit += reading->share) < 1)
		return;
	reading->credit--;
	weight = weight_of(flow, event, sample);
	for (uint32_t i = sample->nr_branches - 1; i--;) {
		struct step step = { .cycles = branch_cycles(&stack[i]),
				     .mispredicted = stack[i + 1].flags & BRANCH_MISPREDICTED,
				     .disturbed = event->disturbed };
		struct site site;

		if ((counted ? pair_fate(stack, i) == PAIR_NO_CYCLES : pair_is_trip(stack, i)) &&
		    tally_site(tally, stack[i + 1].to, stack[i].from, &site))
			step.stretch = site_table_find(&flow->stretch_table, &site);
		if (step.stretch) {
			step.depth = depth = previous ? depth + 1 : 0;
			if (previous)
				step.from = previous->last;
			else if (stack[i + 1].from && /* not the return from an interrupt */
				 tally_site(tally, stack[i + 1].from, stack[i + 1].from, &site))
				step.from = flow_node(flow, &site, site.start);
			step.stretch->steps++;
			step.stretch->weights += weight;
			g_array_append_val(flow->steps, step);
		}
		previous = step.stretch;
	}
}

/* As a static predictor does: loops go round, other conditions are false, and calls return. */
static bool is_guessed_taken(const struct node *node)
{
	const struct operation *op = &node->op;

	return op->has_target && (op->branch == BRANCH_JUMP || (op->branch == BRANCH_CONDITIONAL &&
								op->target <= node->site.start));
}

static void guess_trace(struct flow *flow, const struct instruction *sampled)
{
	const struct site *site = &sampled->site;
	struct node *node = flow_node(flow, site, site->start), *first = node;
	struct step step = { 0 };

	for (int i = 0; i < GUESSED_INSTRUCTIONS && node->op.length; i++) {
		const bool taken = is_guessed_taken(node);
		const bool ends =
			node->op.branch == BRANCH_RETURN || node->op.branch == BRANCH_JUMP;

		if (taken || ends) {
			step.stretch = g_new(struct stretch, 1);
			*step.stretch = (struct stretch){ .site.end = node->site.start,
							  .first = first,
							  .last = node,
							  .runs = sampled->samples,
							  .steps = 1 };
			g_ptr_array_add(flow->stretches, step.stretch);
			g_array_append_val(flow->steps, step);
			step.depth++;
			step.from = node;
		}
		if (ends && !taken)
			break;
		node = flow_node(flow, site,
				 taken ? node->op.target : node->site.start + node->op.length);
		first = taken ? node : first;
	}
}

static double wanted_steps(const struct flow *flow)
{
	double trips = 0, bytes = 0;

	for_each_item(const struct stretch, stretch, flow->stretches) {
		const double count =
			stretch->block ? stretch->block->cycles.count : stretch->counted->trips;

		trips += count;
		bytes += count * (stretch->site.end - stretch->site.start + 1);
	}
	return fmin(CLAMP(STEPS_PER_BLOCK * flow->stretches->len, MIN_STEPS, MAX_STEPS),
		    MAX_STEP_BYTES * trips / bytes);
}

bool traces_read(struct flow *flow, GError **error)
{
	const struct result *result = flow->result;
	const double wanted = wanted_steps(flow);
	struct reading reading = {
		flow,
		fmin(wanted * revisit_stride(result) / (result->trips ?: result->counted_trips), 1),
		0
	};
	unsigned int guessed = 0;

	if (flow->timed)
		return result_revisit(result, add_stack, &reading, error);
	for_each_item(const struct instruction, instruction, result->instructions)
		if (event_is_clock(flow, instruction->event) && guessed++ < GUESSED_TRACES)
			guess_trace(flow, instruction);
	return true;
}

/* Only `record --explain` says how many trips one in a histogram stands for. Else time tells. */
static void scale_blocks(struct flow *flow)
{
	double steps = 0, weights = 0, cycles = 0, trips_cycles = 0, scale;

	for_each_item(const struct stretch, stretch, flow->stretches) {
		steps += stretch->steps;
		weights += stretch->weights;
	}
	for_each_item(struct stretch, stretch, flow->stretches) {
		const struct histogram *trips = &stretch->block->cycles;

		/* One step of the usual weight steadies a block that has few or none. */
		stretch->runs = trips->count *
				((steps ? stretch->weights * steps / weights : 0) + 1) /
				(stretch->steps + 1);
		cycles += stretch->runs * histogram_mean(trips);
		trips_cycles += trips->sum;
	}
	scale = events_runs_per_trip(flow->result);
	if (isnan(scale))
		scale = flow->clock && cycles ?
				flow->cycles * trips_cycles / flow->result->cycles / cycles :
				1;
	for_each_item(struct stretch, stretch, flow->stretches)
		stretch->runs *= scale;
	flow->fewest_runs = scale / 2;
	if (!flow->clock)
		flow->cycles = flow->result->cycles * scale;
}

static void take_counted_runs(struct flow *flow)
{
	flow->fewest_runs = INFINITY;
	for_each_item(struct stretch, stretch, flow->stretches) {
		stretch->runs = stretch->counted->runs;
		flow->fewest_runs =
			fmin(flow->fewest_runs, stretch->runs / stretch->counted->trips / 2);
	}
}

static struct way_in *way_from(struct node *node, struct node *from)
{
	struct way_in **link = &node->ways_in;

	while (*link && (*link)->from != from)
		link = &(*link)->next;
	if (!*link) {
		*link = g_new0(struct way_in, 1);
		(*link)->from = from;
	}
	return *link;
}

void traces_count_runs(struct flow *flow)
{
	flow->cycles = waits_total(flow);
	if (flow->result->blocks->len)
		scale_blocks(flow);
	else if (flow->timed && flow->stretches->len)
		take_counted_runs(flow);
	for_each_item(struct stretch, stretch, flow->stretches) {
		for_each_node(node, stretch) {
			node->runs += stretch->runs;
			stretch->length += !is_fused_branch(node);
		}
		stretch->last->taken += stretch->runs;
	}
	for_each_element(const struct step, step, flow->steps) {
		const double runs = step->stretch->runs / step->stretch->steps;
		struct way_in *way = step->from ? way_from(step->stretch->first, step->from) : NULL;

		if (!way)
			continue;
		way->runs += runs;
		way->mispredicts += runs * step->mispredicted;
		step->from->taken_mispredicts += runs * step->mispredicted;
	}
}
