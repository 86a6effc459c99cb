// SPDX-License-Identifier: GPL-2.0
/* diff's verdicts on seeded runs whose true distributions are known. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <cmocka.h>

#include "analysis/diff/noise.h"

#define TRIPS_A_STACK 31

struct run {
	unsigned int stacks;
	unsigned int fast, slow; /* cycles */
	double slow_share;
	unsigned int streak; /* how many trips in a row are alike */
};

static struct block_change judge(const struct run *before, const struct run *after, uint32_t seed)
{
	const struct run *runs[] = { before, after };
	struct block blocks[NR_SIDES] = {};
	struct batches batches[NR_SIDES] = {};
	struct block_change change = { .blocks = { &blocks[BEFORE], &blocks[AFTER] } };

	/* Like diff, go over the same trips twice: for the histograms, then for the batches. */
	for (int pass = 0; pass < 2; pass++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);

		for (enum side side = BEFORE; side < NR_SIDES; side++) {
			const struct run *run = runs[side];
			unsigned int cycles = 0;

			for (unsigned int i = 0; i < run->stacks * TRIPS_A_STACK; i++) {
				if (i % run->streak == 0)
					cycles = g_rand_double(random) < run->slow_share ?
							 run->slow :
							 run->fast;
				if (pass)
					batches_add(&batches[side], 1 + i / TRIPS_A_STACK, cycles,
						    change.cut);
				else
					histogram_add(&blocks[side].cycles, cycles, 1);
			}
		}
		change_measure(&change);
	}
	change_judge(&change, batches, 1);
	histogram_clear(&blocks[BEFORE].cycles);
	histogram_clear(&blocks[AFTER].cycles);
	change.blocks[BEFORE] = change.blocks[AFTER] = NULL;
	return change;
}

static void equal_runs_rarely_differ_however_correlated(void **state)
{
	static const struct run runs[] = {
		{ 300, 4, 100, 0.1, 1 },
		{ 300, 4, 100, 0.1, TRIPS_A_STACK },
		{ 300, 4, 100, 0.3, 5 * TRIPS_A_STACK },
		{ 10, 4, 100, 0.5, TRIPS_A_STACK },
		{ 12, 4, 100, 0.1, TRIPS_A_STACK },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
		unsigned int alarms = 0;

		for (uint32_t seed = 0; seed < 300; seed++)
			alarms += judge(&runs[i], &runs[i], seed).verdict != VERDICT_SAME;
		assert_in_range(alarms, 0, 3);
	}
}

static void the_interval_holds_the_true_change(void **state)
{
	const struct run before = { 400, 10, 110, 0.2, TRIPS_A_STACK };
	const struct run after = { 400, 10, 110, 0.35, TRIPS_A_STACK };
	const double truth = 45.0 / 30 - 1;
	unsigned int held = 0;

	for (uint32_t seed = 0; seed < 300; seed++) {
		struct block_change change = judge(&before, &after, seed);

		held += change.low <= truth && truth <= change.high;
	}
	assert_in_range(held, 273, 296);
}

static void real_changes_are_found(void **state)
{
	const struct run base = { 1000, 10, 110, 0.05, 1 },
			 more_misses = { 1000, 10, 110, 0.06, 1 };
	const struct run steady = { 1000, 15, 15, 0, 1 }, one_more = { 1000, 16, 16, 0, 1 };

	assert_int_equal(judge(&base, &more_misses, 1).verdict, VERDICT_SLOWER);
	assert_int_equal(judge(&more_misses, &base, 1).verdict, VERDICT_FASTER);
	assert_int_equal(judge(&base, &steady, 1).verdict, VERDICT_RESHAPED);
	assert_int_equal(judge(&steady, &one_more, 1).verdict, VERDICT_SLOWER);
	assert_int_equal(judge(&steady, &steady, 1).verdict, VERDICT_SAME);
	assert_float_equal(judge(&steady, &one_more, 1).distance, 1, 1e-6);
}

static void a_few_stacks_decide_nothing(void **state)
{
	const struct run before = { 7, 5, 5, 0, 1 }, after = { 1000, 50, 50, 0, 1 };

	assert_int_equal(judge(&before, &after, 1).verdict, VERDICT_TOO_FEW);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_runs_rarely_differ_however_correlated),
		cmocka_unit_test(the_interval_holds_the_true_change),
		cmocka_unit_test(real_changes_are_found),
		cmocka_unit_test(a_few_stacks_decide_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
