// SPDX-License-Identifier: GPL-2.0
#include "models/sums.h"

#include <math.h>
#include <string.h>

static bool has_gaps(const struct count_group *group, const struct tally *tally)
{
	return tally->nr_values && tally->weight < group->weight;
}

static bool takes_mean(const struct counts *counts, const struct count_group *group)
{
	if (counts->gaps != GAPS_RERUN || group->weight < 2)
		return false;
	for (unsigned int i = 0; i < group->tallies->len; i++)
		if (has_gaps(group, &g_array_index(group->tallies, struct tally, i)))
			return true;
	return counts->repeats;
}

static double spread_of_runs(const struct tally *tally)
{
	double runs = tally->weight, mean = tally->sum / runs;
	double squares = tally->earlier_squares + tally->turn_sum * tally->turn_sum;

	if (runs < 2 || mean <= 0)
		return tally->spread;
	return sqrt(fmax(squares / runs - mean * mean, 0) / (runs - 1)) / mean;
}

static void complete(struct event_sum *sum, const struct sums *sums, enum gaps gaps,
		     const struct count_group *group, const struct tally *tally)
{
	if (!tally->nr_values) {
		sum->value = NAN;
		sum->unsupported = tally->unsupported;
	} else if (sums->runs) {
		sum->value /= tally->weight;
		sum->spread = spread_of_runs(tally);
	} else if (has_gaps(group, tally)) {
		sum->running = tally->weight / group->weight;
		if (gaps == GAPS_ROTATED && sum->running > 0)
			sum->value = roundl(sum->value / sum->running);
		else
			sum->partial = true;
	}
}

static void add_up_time(struct sums *sums, const struct count_group *group)
{
	double longest = 0, load = 0, cpus = 0;
	struct cpu_time *time;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, group->cpu_times);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&time)) {
		if (isnan(time->seconds) || time->seconds > longest)
			longest = time->seconds;
		load += time->busy_seconds / time->seconds;
		cpus += time->is_one_cpu ? 1 : NAN;
	}
	sums->seconds = longest > 0 ? longest / MAX(sums->runs, 1) : NAN;
	sums->cpus = cpus;
	sums->mhz = load > 0 ? group->cycles / (load * longest * 1e6) : NAN;
}

void sums_init(struct sums *sums, const struct counts *counts, const struct count_group *group)
{
	sums->events = g_array_new(FALSE, FALSE, sizeof(struct event_sum));
	sums->runs = takes_mean(counts, group) ? group->weight : 0;
	add_up_time(sums, group);
	for (unsigned int i = 0; i < group->tallies->len; i++) {
		const struct tally *tally = &g_array_index(group->tallies, struct tally, i);
		struct event_sum sum = { .event = counts->events->pdata[i],
					 .value = tally->sum,
					 .running = tally->running,
					 .spread = tally->spread };

		if (!tally->listed)
			continue;
		complete(&sum, sums, counts->gaps, group, tally);
		g_array_append_val(sums->events, sum);
	}
}

void sums_clear(struct sums *sums)
{
	g_clear_pointer(&sums->events, g_array_unref);
}

long double sums_find(const struct sums *sums, const char *key, enum privilege privilege)
{
	long double found[PRIVILEGES] = { NAN, NAN, NAN };

	for (unsigned int i = 0; i < sums->events->len; i++) {
		const struct event_sum *sum = &g_array_index(sums->events, struct event_sum, i);

		if (!g_ascii_strcasecmp(sum->event->key, key) && !sum->partial &&
		    isnan(found[sum->event->privilege]))
			found[sum->event->privilege] = sum->value;
	}
	if (privilege == PRIVILEGE_ALL && isnan(found[PRIVILEGE_ALL]))
		return found[PRIVILEGE_USER] + found[PRIVILEGE_KERNEL];
	return found[privilege];
}
