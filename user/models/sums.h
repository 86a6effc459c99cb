/* SPDX-License-Identifier: GPL-2.0 */
/* What a group of the counter table adds up to, once the gaps in it are dealt with. */
#ifndef MODELS_SUMS_H
#define MODELS_SUMS_H

#include "models/counts.h"

struct event_sum {
	const struct counted_event *event;
	/* NAN if it was never on a counter. */
	long double value;
	double running;
	/* The standard error of the mean over the mean, as perf gives it; 0 for a single run. */
	double spread;
	bool unsupported;
	/* It covers only part of the group, so no formula may use it. */
	bool partial;
};

/* Each figure is NAN if the input does not give it. */
struct sums {
	GArray *events;
	double seconds;
	double cpus;
	/* Over several CPUs, the clock at which the summed cycles give the sum of their loads. */
	double mhz;
	/* The number of runs that the counts are the mean of, or 0 if they are plain sums. */
	unsigned int runs;
};

void sums_init(struct sums *sums, const struct counts *counts, const struct count_group *group);
void sums_clear(struct sums *sums);

/* The count of the event with this key, or NAN. User and kernel counts add up to the whole. */
long double sums_find(const struct sums *sums, const char *key, enum privilege privilege);

#endif
