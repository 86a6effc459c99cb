// SPDX-License-Identifier: GPL-2.0
/* Builds a block's mixture: which trips it has, and which outcomes are open to them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/causes/mixture.h"

/* One more than the most events of a kind that a trip is thought to suffer. */
#define MISPREDICTS 4
#define L2_HITS	    16
#define L3_HITS	    8
#define L3_MISSES   5

#define MAX_RATE	0.98
#define MAX_UNSEEN_RATE 0.05
#define MIN_PROBABILITY 1e-7
/* Rates are noisy and neighbouring loads miss together, so the odds are flattened by this power. */
#define FLATTENING	 0.9
#define POINTS_PER_SPIKE 7
#define ANCHOR_SHARE	 0.02

/* The probability of each number of events. */
struct odds {
	double mispredicts[MISPREDICTS];
	double loads[L2_HITS][L3_HITS][L3_MISSES];
};

static void add_branch(struct odds *odds, double rate)
{
	rate = fmin(rate, MAX_RATE);
	for (int n = MISPREDICTS - 1; n >= 0; n--)
		odds->mispredicts[n] = odds->mispredicts[n] * (1 - rate) +
				       (n ? odds->mispredicts[n - 1] * rate : 0);
}

/* A load is served by one level only. */
static void add_load(struct odds *odds, const double rates[NR_SLOW_CAUSES])
{
	double any = rates[CAUSE_L2] + rates[CAUSE_L3] + rates[CAUSE_DRAM];
	double scale = fmin(1, MAX_RATE / any);

	for (int i = L2_HITS * L3_HITS * L3_MISSES - 1; any && i >= 0; i--) {
		int l2 = i / (L3_HITS * L3_MISSES), l3 = i / L3_MISSES % L3_HITS;
		int dram = i % L3_MISSES;
		double missed = (l2 ? odds->loads[l2 - 1][l3][dram] * rates[CAUSE_L2] : 0) +
				(l3 ? odds->loads[l2][l3 - 1][dram] * rates[CAUSE_L3] : 0) +
				(dram ? odds->loads[l2][l3][dram - 1] * rates[CAUSE_DRAM] : 0);

		odds->loads[l2][l3][dram] *= 1 - any * scale;
		odds->loads[l2][l3][dram] += missed * scale;
	}
}

static void add_instruction(struct odds *odds, const double rates[NR_SLOW_CAUSES])
{
	add_branch(odds, rates[CAUSE_MISPREDICT]);
	add_load(odds, rates);
}

/* An event with no sample in the block may still be as common as half a sample would say. */
static void add_unseen(struct odds *odds, const struct sites *sites, const struct block *block)
{
	double trips = block->cycles.count * sites->trip_weight;

	for (enum cause cause = 0; cause < NR_SLOW_CAUSES; cause++) {
		double rates[NR_SLOW_CAUSES] = { 0 };

		rates[cause] = fmin(0.5 * sites->event_weight[cause] / trips, MAX_UNSEEN_RATE);
		if (sites->log_tags[cause])
			rates[cause] = MAX_UNSEEN_RATE;
		add_instruction(odds, rates);
	}
}

static void find_odds(struct odds *odds, const struct sites *sites, const struct block *block)
{
	struct site_range range = sites_within(sites, block);

	*odds = (struct odds){ .mispredicts[0] = 1, .loads[0][0][0] = 1 };
	for (const struct sampled_site *site = range.first; site < range.end; site++) {
		double rates[NR_SLOW_CAUSES];

		for (enum cause cause = 0; cause < NR_SLOW_CAUSES; cause++)
			rates[cause] = site_rate(site, block, cause);
		add_instruction(odds, rates);
	}
	add_unseen(odds, sites, block);
}

static bool agrees_with_log(const struct outcome *outcome, const struct sites *sites,
			    unsigned int tags)
{
	for (enum cause cause = 0; cause < NR_SLOW_CAUSES; cause++)
		if (sites->log_tags[cause] &&
		    !(tags & sites->log_tags[cause]) != !outcome->events[cause])
			return false;
	return true;
}

static void keep_if_likely(struct stratum *stratum, const struct outcome *outcome)
{
	unsigned int at = stratum->nr_outcomes;

	if (at < MAX_OUTCOMES)
		stratum->nr_outcomes++;
	else if (outcome->probability <= stratum->outcomes[--at].probability)
		return;
	for (; at && stratum->outcomes[at - 1].probability < outcome->probability; at--)
		stratum->outcomes[at] = stratum->outcomes[at - 1];
	stratum->outcomes[at] = *outcome;
}

static void flatten(struct stratum *stratum)
{
	double total = 0;

	for (unsigned int i = 0; i < stratum->nr_outcomes; i++) {
		double *probability = &stratum->outcomes[i].probability;

		*probability = pow(*probability, FLATTENING);
		total += *probability;
	}
	for (unsigned int i = 0; i < stratum->nr_outcomes; i++)
		stratum->outcomes[i].probability /= total;
}

static void list_outcomes(struct stratum *stratum, const struct odds *odds,
			  const struct sites *sites, unsigned int tags)
{
	for (int i = 0; i < L2_HITS * L3_HITS * L3_MISSES; i++) {
		int l2 = i / (L3_HITS * L3_MISSES), l3 = i / L3_MISSES % L3_HITS;
		int dram = i % L3_MISSES;
		double loads = odds->loads[l2][l3][dram];

		for (int n = 0; n < MISPREDICTS && loads > MIN_PROBABILITY; n++) {
			struct outcome outcome = { { n + stratum->flagged, l2, l3, dram },
						   loads * odds->mispredicts[n] };

			if (outcome.probability > MIN_PROBABILITY &&
			    agrees_with_log(&outcome, sites, tags))
				keep_if_likely(stratum, &outcome);
		}
	}
	flatten(stratum);
}

/* Among @cycles, the share of the mode that the spike is, or is a part of. */
static double share_of_mode(const struct histogram *cycles, const GArray *spikes,
			    unsigned int index)
{
	const struct spike *all = &g_array_index(spikes, struct spike, 0);
	unsigned int first = index, last = index;

	while (all[first].continues)
		first--;
	while (last + 1 < spikes->len && all[last + 1].continues)
		last++;
	return (double)histogram_range(cycles, all[first].low, all[last].high).count /
	       cycles->count;
}

/* Evenly spaced quantiles of the spike's trips among @cycles. */
static void add_points(struct stratum *stratum, const struct histogram *cycles,
		       const GArray *spikes, unsigned int index)
{
	const struct spike *spike = &g_array_index(spikes, struct spike, index);
	double share = share_of_mode(cycles, spikes, index);
	double trips = histogram_range(cycles, spike->low, spike->high).count;
	double step = trips / POINTS_PER_SPIKE, seen = 0;
	int taken = 0;

	for (uint32_t i = 0; trips && taken < POINTS_PER_SPIKE; i++) {
		struct point point = { index, cycles->bins[i].value, 0, share };

		if (cycles->bins[i].value < spike->low)
			continue;
		seen += cycles->bins[i].count;
		for (; taken < POINTS_PER_SPIKE && (taken + 0.5) * step <= seen; taken++)
			point.trips += step;
		if (point.trips)
			g_array_append_val(stratum->points, point);
	}
}

/* @odds is NULL if no events were sampled. */
static void add_stratum(struct mixture *mixture, const struct sites *sites, const struct odds *odds,
			const struct tagged_trips *trips, const GArray *spikes)
{
	struct stratum stratum = {
		.flagged = trips->tags & TAG_MISPREDICTED,
		.points = g_array_new(false, false, sizeof(struct point)),
	};

	if (odds)
		list_outcomes(&stratum, odds, sites, trips->tags);
	else
		keep_if_likely(&stratum, &(struct outcome){ { stratum.flagged }, 1 });
	for (unsigned int i = 0; i < spikes->len; i++)
		add_points(&stratum, &trips->cycles, spikes, i);
	g_array_append_val(mixture->strata, stratum);
}

static void find_untagged(const struct block *block, struct histogram *untagged)
{
	struct histogram tagged = { 0 };
	uint32_t next = 0;

	for (const struct tagged_trips *trips = block->tagged; trips; trips = trips->next)
		histogram_merge(&tagged, &trips->cycles);
	for (uint32_t i = 0; i < block->cycles.nr_bins; i++) {
		struct bin bin = block->cycles.bins[i];

		if (next < tagged.nr_bins && tagged.bins[next].value == bin.value)
			bin.count -= tagged.bins[next++].count;
		if (bin.count)
			histogram_add(untagged, bin.value, bin.count);
	}
	histogram_clear(&tagged);
}

static void find_anchor(struct mixture *mixture, const GArray *spikes)
{
	const struct spike *spike = &g_array_index(spikes, struct spike, 0);
	double faster = 0, most = 0;
	unsigned int index = 0;

	mixture->fastest = spike->peak;
	while ((faster += spike[index].mass.count) < ANCHOR_SHARE * mixture->trips)
		index++;
	mixture->anchor = spike[index].peak;

	for (unsigned int s = 0; s < mixture->strata->len; s++) {
		const GArray *points = g_array_index(mixture->strata, struct stratum, s).points;
		double trips = 0;

		for (unsigned int i = 0; i < points->len; i++)
			if (g_array_index(points, struct point, i).spike == index)
				trips += g_array_index(points, struct point, i).trips;
		if (trips > most) {
			most = trips;
			mixture->anchor_stratum = s;
		}
	}
}

void mixture_init(struct mixture *mixture, const struct sites *sites, const struct block *block,
		  const GArray *spikes)
{
	struct tagged_trips untagged = { .next = block->tagged };
	struct odds odds;

	*mixture = (struct mixture){
		.strata = g_array_new(false, false, sizeof(struct stratum)),
		.trips = block->cycles.count,
		.bytes = block->site.end - block->site.start,
	};
	if (sites->recorded)
		find_odds(&odds, sites, block);
	find_untagged(block, &untagged.cycles);
	for (const struct tagged_trips *trips = &untagged; trips; trips = trips->next)
		if (trips->cycles.count)
			add_stratum(mixture, sites, sites->recorded ? &odds : NULL, trips, spikes);
	histogram_clear(&untagged.cycles);
	find_anchor(mixture, spikes);
}

void mixture_clear(struct mixture *mixture)
{
	for (unsigned int i = 0; i < mixture->strata->len; i++)
		g_array_unref(g_array_index(mixture->strata, struct stratum, i).points);
	g_array_unref(mixture->strata);
}
