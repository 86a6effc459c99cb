/* SPDX-License-Identifier: GPL-2.0 */
/* Before and after: whether the work stayed the same, then speed, misses and sourcing. */
#ifndef MODELS_COMPARISON_H
#define MODELS_COMPARISON_H

#include "models/report.h"

/* How far the measure of work may move while the work counts as the same. */
#define SAME_WORK_TOLERANCE 0.05

enum work {
	WORK_UNKNOWN,
	WORK_SAME,
	WORK_CHANGED,
};

struct change {
	const char *topic;
	const char *name;
	/* NULL for a plain count. */
	const struct outcome *outcomes[2];
	long double values[2];
	/* After over before, less 1; NAN if that means nothing. */
	double relative;
};

struct comparison {
	const struct model_report *reports[2];
	enum work work;
	/* The first is the measure of work. */
	GArray *changes;
	double cpi_change;
};

bool comparison_init(struct comparison *comparison, const struct model_report *before,
		     const struct model_report *after, GError **error);
void comparison_clear(struct comparison *comparison);

#endif
