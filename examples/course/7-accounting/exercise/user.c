// SPDX-License-Identifier: MIT
#include "../interface.h"

struct core2_cycles account_core2(const struct core2_counts *counts)
{
	/* TODO: turn the wasted micro-operations into cycles. */
	return (struct core2_cycles){ 0 };
}

double t1_issue_use(const struct t1_counts *counts)
{
	/* TODO: as a fraction of what the chip could issue. */
	return 0;
}

double t1_stall_use(const struct t1_counts *counts)
{
	/* TODO: as a fraction of what the chip can hide. */
	return 0;
}

double z10_l1mp(const struct z10_counts *counts)
{
	/* TODO: misses for each 100 instructions. */
	return 0;
}

double z10_finite_cpi(const struct z10_counts *counts)
{
	/* TODO: not all of the penalty is felt. */
	return 0;
}

double z10_rni(const struct z10_counts *counts)
{
	/* TODO: weigh each source by its distance. */
	return 0;
}

enum hint workload_hint(double l1mp, double rni)
{
	/* TODO: mind the table's edges. */
	return LOW;
}
