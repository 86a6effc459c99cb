/* SPDX-License-Identifier: MIT */
#ifndef INTERFACE_H
#define INTERFACE_H

struct core2_counts {
	double cycles_dispatching; /* RS_UOPS_DISPATCHED.CYCLES_ANY */
	double cycles_stalled;	   /* RS_UOPS_DISPATCHED.CYCLES_NONE */
	double uops_dispatched;
	double uops_retired;		  /* UOPS_RETIRED.ANY, where a fused pair counts once */
	double fused_loads, fused_stores; /* UOPS_RETIRED.LD_IND_BR and .STD_STA */
};

struct core2_cycles {
	double retiring, non_retired, stalled;
};

struct core2_cycles account_core2(const struct core2_counts *counts);

/* In one second, on 8 cores of 4 threads. */
struct t1_counts {
	double hertz, instructions;
	double store_buffer_full, floating_point, l1_misses, tlb_misses, l2_misses;
};

double t1_issue_use(const struct t1_counts *counts);
double t1_stall_use(const struct t1_counts *counts);

struct z10_counts {
	double instructions;
	double l1_misses;				/* B2 + B4 */
	double penalty_cycles;				/* B3 + B5 */
	double from_l15, from_local_l2, from_remote_l2; /* memory serves the rest */
};

enum hint {
	LOW,
	AVERAGE,
	HIGH
};

double z10_l1mp(const struct z10_counts *counts);
double z10_finite_cpi(const struct z10_counts *counts);
double z10_rni(const struct z10_counts *counts);
enum hint workload_hint(double l1mp, double rni);

#endif
