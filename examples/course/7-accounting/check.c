// SPDX-License-Identifier: MIT
#include <stddef.h>

#include "../common/grading.h"
#include "interface.h"

static void expect_near(const char *what, double actual, double expected)
{
	expect(what, actual, expected * 0.9999, expected * 1.0001);
}

static int right_hints(void)
{
	static const struct {
		double l1mp, rni;
		enum hint hint;
	} edges[] = {
		{ 2.99, 0.74, LOW },	 { 2.99, 0.75, AVERAGE }, { 3, 0.59, LOW },
		{ 3, 0.6, AVERAGE },	 { 6, 1, AVERAGE },	  { 6, 1.01, HIGH },
		{ 6.01, 0.74, AVERAGE }, { 6.01, 0.75, HIGH },
	};
	int right = 0;

	for (size_t i = 0; i < sizeof(edges) / sizeof(edges[0]); i++)
		right += workload_hint(edges[i].l1mp, edges[i].rni) == edges[i].hint;
	return right;
}

int main(void)
{
	/* Invented, but for the first z10, whose totals Peter Enrico published. */
	const struct core2_counts core2 = { 600, 400, 1500, 1000, 120, 80 };
	const struct t1_counts t1 = { 1.2e9, 4.8e9, 4e8, 1e7, 4e8, 2.1e6, 6.5e7 };
	const struct z10_counts published = { 1614096648165, 73354116827, 12724068782751, 0, 0, 0 };
	const struct z10_counts sourced = { 20000, 1000, 0, 750, 180, 20 };
	struct core2_cycles cycles = account_core2(&core2);

	expect_near("Core 2: retiring cycles", cycles.retiring, 480);
	expect_near("Core 2: non-retired cycles", cycles.non_retired, 120);
	expect_near("Core 2: stalled cycles", cycles.stalled, 400);
	expect_near("T1: use of the issue budget", t1_issue_use(&t1), 0.5);
	expect_near("T1: use of the stall budget", t1_stall_use(&t1), 0.53507);
	expect_near("z10: L1MP", z10_l1mp(&published), 4.5446);
	expect_near("z10: finite CPI", z10_finite_cpi(&published), 6.6218);
	expect_near("z10: RNI", z10_rni(&sourced), 0.603);
	expect("workload hints that are right at the table's edges", right_hints(), 8, 8);
	return verdict();
}
