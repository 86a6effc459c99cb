// SPDX-License-Identifier: GPL-2.0
/* Finds each block's baseline, and names the cause of each of its spikes. */
#include "analysis/causes/flow.h"

/*
 * A spike may need up to three times the events that were sampled in its block, and four times the
 * cycles that were seen waiting for them. On silicon a factor of two is good agreement.
 */
#define EVENT_SLACK	    3
#define WAIT_SLACK	    4
#define MAX_EVENTS_PER_TRIP 8
/* Two causes whose misfits differ by less cannot be told apart. */
#define CLOSE_FIT 0.3
/* A spike with less than this share of a block's trips is judged apart from the block. */
#define STRAY_SHARE 0.02
/* Waits below this part of a block's time are left out of its evidence. */
#define SMALL_WAIT 0.001

struct naming {
	const struct flow *flow;
	struct block *block;
	const struct stretch *stretch; /* NULL for a block that was not looked into */
	double latency;		       /* of all its instructions, one after another */
	unsigned int log_tags[NR_CAUSES];
};

static void add_wait(GArray *waits, struct cause_evidence *sum, struct block_wait wait, double mean)
{
	sum->cycles += wait.cycles;
	sum->per_trip += wait.events;
	sum->samples += wait.samples;
	if (wait.samples || wait.cycles >= SMALL_WAIT * mean)
		g_array_append_val(waits, wait);
}

static struct block_wait wait_at(const struct naming *naming, const struct node *node,
				 enum cause cause)
{
	const struct sampled events = cause < NR_CAUSES ? node->events[cause] : (struct sampled){};
	double fallen, mispredicts;

	if (cause != CAUSE_MISPREDICT)
		return (struct block_wait){ node->site.start, cause,
					    node->cycles[cause] / node->runs,
					    events.estimate / node->runs, events.samples };
	/* The block pays for the branches that it runs past, and the next block for the last. */
	fallen = node->runs - node->taken;
	mispredicts = mispredicts_not_taken(naming->flow, node);
	if (node == naming->stretch->last || !mispredicts)
		return (struct block_wait){ 0 };
	return (struct block_wait){ node->site.start, cause,
				    node->cycles[cause] * mispredicts /
					    (mispredicts + node->taken_mispredicts) / fallen,
				    events.samples ? mispredicts / fallen : 0, events.samples };
}

/* The stalls on each level include those on the slower ones. Together they are at most the time. */
static void add_stalls(const struct naming *naming, struct evidence *evidence)
{
	const struct block *block = naming->block;
	double cycles[CAUSE_DRAM + 2] = { 0 }, whole = histogram_mean(&block->cycles);

	for (enum cause level = CAUSE_DRAM; level >= CAUSE_L2; level--) {
		for_each_node(node, naming->stretch) {
			evidence->causes[level].stall_samples += node->stalls[level].samples;
			cycles[level] += node->stalls[level].estimate / node->runs;
		}
		cycles[level] = fmax(cycles[level], cycles[level + 1]);
	}
	for_each_cause(cause)
		evidence->causes[cause].stall_share =
			cause_table[cause].memory_level && naming->flow->stalls & CAUSE_BIT(cause) ?
				(cycles[cause] - cycles[cause + 1]) /
					fmax(whole, cycles[CAUSE_L2]) :
				NAN;
}

static struct evidence *gather_evidence(struct naming *naming)
{
	g_autoptr(GArray) waits = g_array_new(false, false, sizeof(struct block_wait));
	const double mean = histogram_mean(&naming->block->cycles);
	struct evidence sums = { 0 }, *evidence;

	if (naming->stretch->first->op.length)
		naming->latency = 0;
	for_each_node(node, naming->stretch) {
		naming->latency += node->op.length ? MAX(latency_of(node), 1) : 0;
		for (enum cause cause = 0; cause <= CAUSE_UNEXPLAINED; cause++)
			add_wait(waits, &sums.causes[cause], wait_at(naming, node, cause), mean);
	}
	for_each_of(cause, sums.causes, G_N_ELEMENTS(sums.causes))
		sums.cycles += cause->cycles;
	add_stalls(naming, &sums);
	sums.nr_waits = waits->len;
	evidence = g_malloc(sizeof(sums) + waits->len * sizeof(struct block_wait));
	*evidence = sums;
	for (unsigned int i = 0; i < waits->len; i++)
		evidence->waits[i] = g_array_index(waits, struct block_wait, i);
	return evidence;
}

static uint64_t guilty_of(const struct evidence *evidence, enum cause cause)
{
	const struct block_wait *worst = NULL;

	for_each_of(wait, evidence->waits, evidence->nr_waits)
		if (wait->cause == cause && (!worst || wait->cycles > worst->cycles))
			worst = wait;
	return worst ? worst->offset : 0;
}

static uint64_t mispredicted_into(const struct stretch *stretch)
{
	const struct way_in *worst = NULL;

	for_each_way(way, stretch ? stretch->first->ways_in : NULL)
		if (way->mispredicts > (worst ? worst->mispredicts : 0))
			worst = way;
	return worst && worst->from->site.object == stretch->site.object ? worst->from->site.start :
									   0;
}

/* In an average trip; NAN if they were not sampled. */
static double stall_cycles(const struct block *block, enum cause cause)
{
	return block->evidence->causes[cause].stall_share * histogram_mean(&block->cycles);
}

/*
 * How badly some number of the cause's events fits @share of the trips taking @excess cycles more,
 * in e-folds. 180 cycles are four L3 hits at their usual cost, if the block has enough of those.
 */
static double misfit(const struct block *block, enum cause cause, double excess, double share)
{
	const struct cause_evidence *evidence = &block->evidence->causes[cause];
	const struct cause_info *info = &cause_table[cause];
	const double measured = stall_cycles(block, cause) / evidence->per_trip;
	/* Neither figure is to be trusted alone. */
	const double cost = measured > 0 ? sqrt(measured * info->cost.usual) : info->cost.usual;
	double best = INFINITY, chance = 1;

	for (int n = 1; n <= MAX_EVENTS_PER_TRIP && excess >= n * info->cost.low; n++) {
		chance = fmin(chance * evidence->per_trip, 1);
		if (n <= ceil(2 * evidence->per_trip) && excess <= n * info->cost.high &&
		    share <= EVENT_SLACK * chance)
			best = fmin(best, fabs(log(excess / (n * cost))) +
						  2 * fmax(log(share / chance), 0));
	}
	return best;
}

static bool is_logged(const struct block *block, const struct spike *spike, unsigned int tag)
{
	uint64_t trips = 0;

	for (const struct tagged_trips *tagged = block->tagged; tagged; tagged = tagged->next)
		if (tagged->tags & tag)
			trips += histogram_range(&tagged->cycles, spike->low, spike->high).count;
	return 2 * trips > spike->mass.count;
}

/* The LBR's log has the last word, and the slowest level in it counts. */
static bool name_by_log(const struct naming *naming, struct spike *spike, double excess)
{
	const struct block *block = naming->block;

	for (enum cause level = CAUSE_DRAM; level >= CAUSE_L2; level--) {
		if (excess < cause_table[level].cost.low ||
		    !is_logged(block, spike, naming->log_tags[level]))
			continue;
		spike->cause = level;
		spike->grounds = GROUNDS_LOG;
		return true;
	}
	return false;
}

static void name_by_samples(const struct naming *naming, struct spike *spike, double excess)
{
	const struct block *block = naming->block;
	const double share = (double)spike->mass.count / block->cycles.count;
	double best = INFINITY, rival = INFINITY;

	for_each_cause(cause) {
		const double stalled = naming->flow->clock ? NAN : stall_cycles(block, cause);
		const double waited =
			isnan(stalled) ? block->evidence->causes[cause].cycles : stalled;
		const double fit =
			naming->log_tags[cause] ? INFINITY : misfit(block, cause, excess, share);

		if (isinf(fit))
			continue;
		if (share * excess > WAIT_SLACK * waited) {
			spike->grounds = GROUNDS_TOO_FEW_STALLS;
			continue;
		}
		spike->cause = fit < best ? cause : spike->cause;
		rival = fmin(rival, fmax(best, fit));
		best = fmin(best, fit);
	}
	if (isinf(best))
		return;
	spike->grounds = rival - best < CLOSE_FIT ? GROUNDS_MIXED : GROUNDS_SAMPLES;
	if (spike->grounds == GROUNDS_MIXED)
		spike->cause = CAUSE_UNEXPLAINED;
}

static bool is_free_of_events(const struct spike *spike)
{
	return spike->cause == CAUSE_UNEXPLAINED && spike->grounds != GROUNDS_MIXED &&
	       !spike_is_saturated(spike);
}

/* Returns whether an event explains why the spike's trips take longer than @baseline. */
static bool name_by_events(const struct naming *naming, struct spike *spike, double baseline)
{
	const struct cause_info *mispredict = &cause_table[CAUSE_MISPREDICT];
	const bool flagged = 2 * spike->mispredicted > spike->mass.count;
	const double excess = spike->peak - baseline;
	const double beyond = excess - flagged * mispredict->cost.usual;

	if (spike_is_saturated(spike))
		return true;
	spike->cause = CAUSE_UNEXPLAINED;
	spike->grounds = naming->flow->sampled ? GROUNDS_NO_MATCH : GROUNDS_NOT_RECORDED;
	spike->also = spike->instruction = 0;
	/* What a flagged trip takes beyond two penalties may be a miss. */
	if (naming->block->evidence && (!flagged || excess > 2 * mispredict->cost.usual) &&
	    !name_by_log(naming, spike, beyond)) {
		name_by_samples(naming, spike, beyond);
		/* Overlap hides any part of a miss, so that most of a broad spike may lie far below its mean. */
		if (spike->grounds == GROUNDS_TOO_FEW_STALLS)
			name_by_samples(naming, spike,
					beyond + (double)spike->mass.sum / spike->mass.count -
						spike->peak);
	}
	if (spike->cause != CAUSE_UNEXPLAINED)
		spike->instruction = guilty_of(naming->block->evidence, spike->cause);
	if (flagged && spike->cause < NR_CAUSES && spike->cause != CAUSE_MISPREDICT) {
		spike->also = CAUSE_BIT(CAUSE_MISPREDICT);
	} else if (flagged && excess >= mispredict->cost.low &&
		   excess <= mispredict->cost.high + naming->latency) {
		spike->cause = CAUSE_MISPREDICT;
		spike->grounds = GROUNDS_FLAGS;
		spike->instruction = mispredicted_into(naming->stretch);
	}
	return !is_free_of_events(spike);
}

/* With no event, a trip is slow when less of its longest wait overlaps with the blocks before. */
static void name_by_waits(const struct naming *naming, struct spike *spike)
{
	static const enum cause causes[] = { CAUSE_DIVIDE, CAUSE_CHAIN,		CAUSE_LOCK,
					     CAUSE_MEMORY, CAUSE_STORE_FORWARD, CAUSE_MISPREDICT };
	const struct block *block = naming->block;
	const bool rare = spike->mass.count < STRAY_SHARE * block->cycles.count;
	double most =
		(spike->mass.sum - block->baseline * spike->mass.count) / block->cycles.count / 2;

	for_each_of(cause, causes, block->evidence ? G_N_ELEMENTS(causes) : 0) {
		if (block->evidence->causes[*cause].cycles <= most ||
		    (rare && *cause != CAUSE_MEMORY) ||
		    spike->peak > naming->latency + cause_table[*cause].cost.high)
			continue;
		most = block->evidence->causes[*cause].cycles;
		spike->cause = *cause;
		spike->grounds = GROUNDS_WAITS;
		spike->instruction = guilty_of(block->evidence, *cause);
	}
}

/* In a pointer chase even the fastest trips miss, so the time free of events lies below them all. */
static double find_floor(const struct naming *naming, GArray *spikes)
{
	const struct block *block = naming->block;
	struct spike *spike = &g_array_index(spikes, struct spike, 0);
	double floor = histogram_mean(&block->cycles), events = 0;

	for (double faster = 0; (faster += spike->mass.count) < STRAY_SHARE * block->cycles.count;)
		spike++;
	for (enum cause cause = 0; block->evidence && cause < NR_CAUSES; cause++) {
		const struct cause_evidence *evidence = &block->evidence->causes[cause];

		floor -= evidence->per_trip ? evidence->cycles : 0;
		events += evidence->per_trip;
	}
	floor = fmax(fmin(floor, naming->latency), 1);
	return events > 0.5 && 2 * floor < spike->peak && name_by_events(naming, spike, floor) ?
		       floor :
		       spike->peak;
}

/*
 * The baseline is the median mode of those that no event explains and that the instructions alone
 * can take. Faster trips found their work done already, behind an earlier wait. NULL if there is none.
 */
static struct spike *find_steady(const struct naming *naming, GArray *spikes, double floor)
{
	double trips = 0, seen = 0;

	for_each_element(struct spike, spike, spikes)
		if (!name_by_events(naming, spike, floor) && spike->peak <= floor + naming->latency)
			trips += spike->mass.count;
	for_each_element(struct spike, spike, spikes)
		if (trips && is_free_of_events(spike) && 2 * (seen += spike->mass.count) >= trips)
			return spike;
	return NULL;
}

static void name_spikes(const struct naming *naming, GArray *spikes)
{
	const double floor = find_floor(naming, spikes);
	const struct spike *steady = find_steady(naming, spikes, floor);
	const struct spike *first = &g_array_index(spikes, struct spike, 0);

	naming->block->baseline = steady ? steady->peak : floor;
	for_each_element(struct spike, spike, spikes) {
		if (steady && spike <= steady && is_free_of_events(spike)) {
			spike->cause = CAUSE_BASELINE;
			spike->grounds = spike < steady ? GROUNDS_CATCHING_UP :
					 spike == first ? GROUNDS_FASTEST :
							  GROUNDS_STEADY;
		} else if (is_free_of_events(spike)) {
			name_by_waits(naming, spike);
		}
	}
}

static void add_spikes(struct block *block)
{
	for_each_of(spike, block->spikes, block->evidence ? block->nr_spikes : 0) {
		struct cause_evidence *evidence = &block->evidence->causes[spike->cause];

		evidence->spike_occurrence += spike->occurrence.value;
		evidence->spike_cost +=
			fmax(spike->mass.sum - block->baseline * spike->mass.count, 0) /
			block->cycles.sum;
	}
}

static void explain_block(const struct flow *flow, struct block *block,
			  const struct stretch *stretch)
{
	/* Without the code, a byte of it is taken for a cycle. */
	struct naming naming = { flow, block, stretch,
				 .latency = block->site.end - block->site.start };
	struct histogram mispredicted = { 0 };
	g_autoptr(GArray) spikes = NULL;

	if (stretch && stretch->runs && flow->explanation->basis != BASIS_LOADS)
		block->evidence = gather_evidence(&naming);
	for (enum cause level = CAUSE_L2; block->evidence && level <= CAUSE_DRAM; level++)
		naming.log_tags[level] = events_log_tag(flow->result, block->site.core, level);
	block_tagged(block, TAG_MISPREDICTED, &mispredicted);
	spikes = spikes_split(&block->cycles, &mispredicted);
	histogram_clear(&mispredicted);
	name_spikes(&naming, spikes);
	spikes_finish(spikes, &block->cycles);
	block->nr_spikes = spikes->len;
	block->spikes = g_memdup2(spikes->data, spikes->len * sizeof(struct spike));
	add_spikes(block);
}

void blocks_explain(struct flow *flow, size_t top)
{
	const GPtrArray *blocks = flow->result->blocks;
	unsigned int next = 0; /* the stretches are in the order of the blocks */

	for (size_t i = 0;
	     i < top_count(blocks, top) || (i < blocks->len && next < flow->stretches->len); i++) {
		struct block *block = blocks->pdata[i];
		const struct stretch *stretch =
			next < flow->stretches->len ? flow->stretches->pdata[next] : NULL;

		if (stretch && stretch->block == block)
			next++;
		else
			stretch = NULL;
		if (block->cycles.count >= SPIKES_MIN_TRIPS)
			explain_block(flow, block, stretch);
	}
}
