// SPDX-License-Identifier: MIT
#include "../interface.h"

struct core2_cycles account_core2(const struct core2_counts *counts)
{
	double kept = counts->uops_retired + counts->fused_loads + counts->fused_stores;
	double rate = counts->uops_dispatched / counts->cycles_dispatching;

	return (struct core2_cycles){
		.retiring = kept / rate,
		.non_retired = (counts->uops_dispatched - kept) / rate,
		.stalled = counts->cycles_stalled,
	};
}

double t1_issue_use(const struct t1_counts *counts)
{
	return counts->instructions / (8 * counts->hertz);
}

double t1_stall_use(const struct t1_counts *counts)
{
	double stalls = counts->store_buffer_full + 30 * counts->floating_point +
			20 * counts->l1_misses + 100 * (counts->tlb_misses + counts->l2_misses);

	return stalls / (3 * 8 * counts->hertz);
}

double z10_l1mp(const struct z10_counts *counts)
{
	return 100 * counts->l1_misses / counts->instructions;
}

double z10_finite_cpi(const struct z10_counts *counts)
{
	return 0.84 * counts->penalty_cycles / counts->instructions;
}

double z10_rni(const struct z10_counts *counts)
{
	double from_memory = counts->l1_misses - counts->from_l15 - counts->from_local_l2 -
			     counts->from_remote_l2;

	return (counts->from_local_l2 + 2.4 * counts->from_remote_l2 + 7.5 * from_memory) /
	       counts->l1_misses;
}

enum hint workload_hint(double l1mp, double rni)
{
	if (l1mp < 3)
		return rni < 0.75 ? LOW : AVERAGE;
	if (l1mp > 6)
		return rni < 0.75 ? AVERAGE : HIGH;
	return rni < 0.6 ? LOW : rni <= 1 ? AVERAGE : HIGH;
}
