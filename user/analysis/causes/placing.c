// SPDX-License-Identifier: GPL-2.0
/* Puts the samples of each cause's events at the instructions that suffered them. */
#include "analysis/causes/flow.h"

#include "capture/roles.h"

/* With fewer samples of a cause, IBS says less than a counter whose samples skid. */
#define MIN_SOURCE_SAMPLES 30

/* By its role, or in a capture of perf's by its name: "mem_load_retired.l3_miss:pp". */
static bool is_event(const struct result_event *event, const struct cause_event *wanted)
{
	if (event->event.role)
		return !g_strcmp0(event->event.role, wanted->role);
	for (const char *const *name = wanted->names; *name; name++)
		if (strpbrk(*name, "._") && strcasestr(event->event.name, *name))
			return true;
	return false;
}

static void add_part(struct sampled *count, const struct sampled *whole, double part)
{
	count->samples += part * whole->samples;
	count->estimate += part * whole->estimate;
}

bool can_suffer(const struct node *node, enum cause cause)
{
	if (cause == CAUSE_ASSIST)
		return node->op.writes >> REGISTER_VECTORS & UINT32_MAX && node->op.latency > 1;
	if (cause == CAUSE_MISPREDICT)
		return node->op.branch;
	if (cause == CAUSE_FRONTEND)
		return node->ways_in || opens_line(node) ||
		       node->site.start % LINE_BYTES + node->op.length > LINE_BYTES;
	return cause == CAUSE_CLEAR ||
	       (node->op.loads && (cause == CAUSE_STORE_FORWARD || may_miss(node)));
}

double fetches_at(const struct node *node)
{
	double runs = 0;

	for_each_way(way, node->ways_in)
		runs += way->runs;
	return opens_line(node) ? node->runs : runs;
}

double late_lines(const struct flow *flow, const struct node *node)
{
	return node->events[CAUSE_FRONTEND].estimate ?:
		       can_suffer(node, CAUSE_FRONTEND) * flow->unseen[CAUSE_FRONTEND];
}

/* If nothing hid them. */
static double miss_cycles(const struct node *node)
{
	double cycles = 0;

	for (enum cause cause = CAUSE_L2; cause <= CAUSE_SHARING; cause++)
		cycles += node->events[cause].estimate * cause_table[cause].cost.usual;
	return cycles;
}

/* What the stalls of an instruction should cost in @runs of its runs. */
static double stall_weight(const struct node *node, double runs, bool of_stores)
{
	if (of_stores)
		return runs * node->op.stores;
	if (!may_miss(node) || runs <= 0)
		return 0;
	return runs * (miss_cycles(node) / fmax(node->runs, runs) + LEAST_EXPOSED);
}

/* CAUSE_MEMORY stands for the store buffer. */
static struct sampled *stalls_on(struct node *node, enum cause level)
{
	return level == CAUSE_MEMORY ? &node->clues[CLUE_STORE_STALLS] : &node->stalls[level];
}

/* Samples of stall cycles land after the instruction, as those of all cycles do. */
static void place_stalls(struct node *node, enum cause level, const struct sampled *sampled)
{
	struct node *before = node->previous && node->previous->op.length ? node->previous : NULL;
	const struct way_in fall = { node->ways_in, before, before ? fallen_runs(before) : 0, 0 };
	const struct way_in *ways = before ? &fall : node->ways_in;
	const bool of_stores = level == CAUSE_MEMORY;
	double all = 0;

	if (node->op.repeats)
		return add_part(stalls_on(node, level), sampled, 1);
	for_each_way(way, ways)
		all += stall_weight(first_of_pair(way->from), way->runs, of_stores);
	if (!all)
		return add_part(stalls_on(before ? first_of_pair(before) : node, level), sampled,
				1);
	for_each_way(way, ways)
		add_part(stalls_on(first_of_pair(way->from), level), sampled,
			 stall_weight(first_of_pair(way->from), way->runs, of_stores) / all);
}

static bool can_explain(const struct node *node, enum cause cause, bool of_stores)
{
	return node->wait && (of_stores ? is_plain_store(node) : can_suffer(node, cause));
}

/* The longest wait nearby that the event can explain. PEBS is believed where it may be right. */
static struct node *undo_skid(struct node *node, const struct result_event *event, enum cause cause,
			      bool of_stores)
{
	struct node *best = NULL;

	if (event_is_precise(event) && can_explain(node, cause, of_stores))
		return node;
	for_each_nearby(other, node)
		if (can_explain(other, cause, of_stores) && (!best || other->wait > best->wait))
			best = other;
	return best ?: node;
}

/* The most mispredicts that the wait of @node has room for, if a branch falls through to it. */
static double room_for_mispredicts(const struct flow *flow, const struct node *node)
{
	const struct node *branch = node->previous;

	if (!branch || branch->op.branch != BRANCH_CONDITIONAL)
		return 0;
	return fmin(node->wait / cause_table[CAUSE_MISPREDICT].cost.usual,
		    flow->timed ? fallen_runs(branch) : INFINITY);
}

/* A mispredict's wait is on the right path, so a sample that skids is shared among the ways in nearby. */
static bool spread_mispredicts(const struct flow *flow, struct node *node,
			       const struct sampled *sampled)
{
	double all = 0;

	for_each_nearby(other, node) {
		all += room_for_mispredicts(flow, other);
		for_each_way(way, other->ways_in)
			all += way->mispredicts;
	}
	if (!all)
		return false;
	for_each_nearby(other, node) {
		if (other->previous)
			add_part(&other->previous->events[CAUSE_MISPREDICT], sampled,
				 room_for_mispredicts(flow, other) / all);
		for_each_way(way, other->ways_in)
			add_part(&way->from->events[CAUSE_MISPREDICT], sampled,
				 way->mispredicts / all);
	}
	return true;
}

/* Of the loads nearby, those that miss L1 have most of the hits in the second-level TLB. */
static double room_for_tlb_hits(const struct node *node)
{
	return can_suffer(node, CAUSE_TLB) *
	       (misses_from(node, CAUSE_L2) + LEAST_EXPOSED * fmin(node->runs, node->wait));
}

/* The wait is at the branch's target. */
static double room_for_resteers(const struct node *node)
{
	double runs = 0;

	for_each_way(way, node->ways_in)
		runs += way->runs - way->mispredicts;
	return fmin(runs,
		    node->wait / cause_table[CAUSE_FRONTEND].cost.usual + LEAST_EXPOSED * runs);
}

static double room_for_misses(const struct node *node)
{
	return can_suffer(node, CAUSE_L2) * node->wait;
}

/* Several loads in a row may be blocked, and all their samples land on one. Misses explain their own waits. */
static double room_for_blocks(const struct node *node)
{
	return node->op.loads * fmax(node->wait - miss_cycles(node), LEAST_EXPOSED * node->wait);
}

/*
 * For an event that is not counted at retirement, or that neighbours have alike. Each gets its part in
 * the count that is @count in @node. Returns false if none has room.
 */
static bool spread(struct node *node, const struct sampled *count, const struct sampled *sampled,
		   double room_at(const struct node *))
{
	const ptrdiff_t offset = (const char *)count - (const char *)node;
	double all = 0;

	for_each_nearby(other, node)
		all += room_at(other);
	if (!all)
		return false;
	for_each_nearby(other, node)
		add_part(G_STRUCT_MEMBER_P(other, offset), sampled, room_at(other) / all);
	return true;
}

static struct sampled sampled_of(const struct flow *flow, const struct instruction *instruction)
{
	return (struct sampled){ instruction->samples,
				 instruction->period *
					 event_scale(flow->result, instruction->event) };
}

static void place_clue(struct flow *flow, const struct instruction *instruction, enum clue clue)
{
	const struct sampled sampled = sampled_of(flow, instruction);
	struct node *node = flow_node(flow, &instruction->site, instruction->site.start);

	/* Intel does not say whether a line's later instructions count as decoded too. */
	if (!node || (clue == CLUE_DECODED && !can_suffer(node, CAUSE_FRONTEND)))
		return;
	switch (clue) {
	case CLUE_STORE_STALLS:
		place_stalls(node, CAUSE_MEMORY, &sampled);
		break;
	case CLUE_TLB_HITS:
		spread(node, &node->clues[clue], &sampled, room_for_tlb_hits);
		break;
	case CLUE_RESTEERS: /* they make a line late, as a miss does */
		spread(node, &node->events[CAUSE_FRONTEND], &sampled, room_for_resteers);
		break;
	case CLUE_DECODED:
		spread(node, &node->clues[clue], &sampled, fetches_at);
		break;
	case CLUE_STORE_HITS:
	case CLUE_STORE_MISSES:
		node = undo_skid(node, instruction->event, CAUSE_MEMORY, true);
		G_GNUC_FALLTHROUGH;
	default:
		add_part(&node->clues[clue], &sampled, 1);
	}
}

static void place_clues(struct flow *flow, enum clue clue)
{
	for_each_item(const struct result_event, event, flow->result->events) {
		if (!is_event(event, &clue_events[clue]))
			continue;
		flow->has_dram_lines |= clue == CLUE_DRAM_LINES;
		for_each_item(const struct instruction, instruction, flow->result->instructions)
			if (instruction->event == event)
				place_clue(flow, instruction, clue);
	}
}

static void place_skidded(const struct flow *flow, struct node *node,
			  const struct result_event *event, enum cause cause,
			  const struct sampled *sampled)
{
	struct sampled *count = &node->events[cause];

	if (cause == CAUSE_MISPREDICT && spread_mispredicts(flow, node, sampled))
		return;
	if (cause == CAUSE_STORE_FORWARD && spread(node, count, sampled, room_for_blocks))
		return;
	if (cause >= CAUSE_L2 && cause <= CAUSE_SHARING &&
	    spread(node, count, sampled, room_for_misses))
		return;
	add_part(&undo_skid(node, event, cause, false)->events[cause], sampled, 1);
}

static void place_sample(struct flow *flow, const struct instruction *instruction,
			 const struct cause_event *kind, enum cause cause, bool exact)
{
	const struct sampled sampled = sampled_of(flow, instruction);
	struct node *node = flow_node(flow, &instruction->site, instruction->site.start);

	/* A sample that skidded into the kernel has no address, and shares none with another. */
	if (!node || !node->site.start)
		return;
	if (kind == &cause_table[cause].stalls)
		return place_stalls(node, cause, &sampled);
	if (!exact)
		return place_skidded(flow, node, instruction->event, cause, &sampled);
	add_part(&node->events[cause], &sampled, 1);
	node->retire_cycles[cause] +=
		instruction->retire_cycles * event_scale(flow->result, instruction->event);
}

static double mean_period(const struct result_event *event)
{
	return event->samples ? (double)event->period / event->samples :
				event->event.attr.sample_period;
}

static void place_kind(struct flow *flow, const struct cause_event *kind, enum cause cause,
		       bool exact)
{
	const bool stalls = kind == &cause_table[cause].stalls;

	for_each_item(const struct result_event, event, flow->result->events) {
		if (!is_event(event, kind) || flow->sourced & CAUSE_BIT(cause) ||
		    exact != (stalls || (event_is_precise(event) && !kind->skids)))
			continue;
		*(stalls ? &flow->stalls : &flow->sampled) |= CAUSE_BIT(cause);
		if (stalls && (event->samples || event->work))
			flow->stall_period =
				fmax(flow->stall_period,
				     event_scale(flow->result, event) * mean_period(event));
		for_each_item(const struct instruction, instruction, flow->result->instructions)
			if (instruction->event == event)
				place_sample(flow, instruction, kind, cause, exact);
	}
}

/* Samples of cycles favour the ops that follow a stall. Only those of ops see all alike. */
static double source_samples(const struct instruction *load, enum cause cause)
{
	double samples = 0;

	for (const struct load_source *source = load->sources;
	     source && load->event->event.counts == COUNTS_OPS; source = source->next)
		samples += cause == CAUSE_TLB ? source->tlb_misses :
						source->samples * (source->cause == cause);
	return samples;
}

/*
 * Each sample of IBS stands for a period of ops with that data source. The period takes in the kernel's
 * ops whatever the mode, so a slice goes by its instructions instead.
 */
static void place_sources(struct flow *flow, enum cause cause)
{
	double all = 0;

	for_each_item(const struct instruction, load, flow->result->loads)
		all += source_samples(load, cause);
	if (!all || (all < MIN_SOURCE_SAMPLES &&
		     events_find_role(flow->result, NULL, cause_table[cause].event.role)))
		return;
	flow->sourced |= CAUSE_BIT(cause);
	flow->sampled |= CAUSE_BIT(cause);
	for_each_item(const struct instruction, load, flow->result->loads) {
		const struct result_event *event = load->event;
		const double scale = event_scale(flow->result, event) *
				     (event->work ? (double)event->work / event->period : 1);
		const double samples = source_samples(load, cause);
		struct node *node = flow_node(flow, &load->site, load->site.start);

		if (!node)
			continue;
		node->events[cause].samples += samples;
		node->events[cause].estimate += samples * scale * load->period / load->samples;
	}
}

/* Good and Turing: the places without a sample have as many events as those with just one. */
static double unseen_of(const struct flow *flow, enum cause cause)
{
	double single = 0, places = 1;

	for_each_item(const struct node, node, flow->nodes) {
		single += node->events[cause].samples == 1 ? node->events[cause].estimate : 0;
		places += !node->events[cause].samples && can_suffer(node, cause);
	}
	return single / places;
}

/* The two are sampled in different slices, so a rest that is the smaller part is put down to chance. */
static void take_out(struct sampled *whole, const struct sampled *part)
{
	whole->estimate =
		whole->estimate > 2 * part->estimate ? whole->estimate - part->estimate : 0;
}

void events_place(struct flow *flow, bool exact)
{
	for_each_item(const struct result_event, event, flow->result->events)
		flow->explanation->has_events |= !g_strcmp0(event->event.role, ROLE_TIMING);
	for_each_cause(cause) {
		if (exact)
			place_sources(flow, cause);
		place_kind(flow, &cause_table[cause].event, cause, exact);
		place_kind(flow, &cause_table[cause].stores, cause, exact);
	}
	for_each_cause(cause)
		place_kind(flow, &cause_table[cause].stalls, cause, exact);
	if (!exact)
		for_each_clue(clue)
			place_clues(flow, clue);
	for_each_item(struct node, node, flow->nodes) {
		/* On Intel, a line that another core had modified counts as a hit in L3 too. */
		if (exact && !flow->sourced)
			take_out(&node->events[CAUSE_L3], &node->events[CAUSE_SHARING]);
		/* An assist begins with a machine clear. */
		if (!exact)
			take_out(&node->events[CAUSE_CLEAR], &node->events[CAUSE_ASSIST]);
	}
	for_each_cause(cause)
		flow->unseen[cause] = flow->sampled & CAUSE_BIT(cause) ? unseen_of(flow, cause) : 0;
	event_costs_measure(flow);
}
