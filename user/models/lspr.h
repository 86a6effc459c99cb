/* SPDX-License-Identifier: GPL-2.0 */
/* The capacity of one IBM Z model against another's, from a table of LSPR ratios. */
#ifndef MODELS_LSPR_H
#define MODELS_LSPR_H

#include <glib.h>

#define LSPR_WORKLOADS 3

/* LOW, AVERAGE and HIGH, as the workload hint spells them. */
extern const char *const lspr_workloads[LSPR_WORKLOADS];

struct capacity {
	char *from, *to;
	/* The new machine over the old. */
	double ratios[LSPR_WORKLOADS];
	/* The column that the hint chose, or -1. */
	int workload;
};

/* @table is text, which is cut up. @hint may be NULL. */
struct capacity *capacity_new(char *table, const char *from, const char *to, const char *hint,
			      GError **error);
void capacity_free(struct capacity *capacity);

#endif
