// SPDX-License-Identifier: GPL-2.0
/* The causes of spikes, from made-up events and no code. cli/findings.sh tests what needs code. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "analysis/causes.h"
#include "analysis/items.h"
#include "capture/roles.h"

/* Every trip is in a histogram, and the other slices see half as much of the program. */
#define TIMING_WORK 2000000
#define OTHER_WORK  1000000

static struct result result;

static struct result_event *event_for(const char *role)
{
	struct result_event *event;

	for (unsigned int i = 0; i < result.events->len; i++) {
		event = result.events->pdata[i];
		if (!strcmp(event->event.role, role))
			return event;
	}
	event = g_new0(struct result_event, 1);
	event->event = (struct capture_event){ .name = role, .role = role, .time_running = 1 };
	g_ptr_array_add(result.events, event);
	return event;
}

static int start_plain(void **state)
{
	result = (struct result){ .events = g_ptr_array_new_with_free_func(g_free),
				  .captures = g_ptr_array_new(),
				  .loads = g_ptr_array_new(),
				  .blocks = g_ptr_array_new_with_free_func(block_kind.free),
				  .instructions = g_ptr_array_new_with_free_func(g_free) };
	result.counted = pool_list(&result.pool);
	result.symbols = symbols_new(&(struct symbol_paths){ 0 }, &result.pool);
	return 0;
}

static int start(void **state)
{
	start_plain(state);
	event_for(ROLE_TIMING)->period = event_for(ROLE_TIMING)->pairs = 1000;
	event_for(ROLE_TIMING)->samples = 100;
	event_for(ROLE_TIMING_WORK)->event.total = TIMING_WORK;
	return 0;
}

static int finish(void **state)
{
	g_ptr_array_unref(result.events);
	g_ptr_array_unref(result.blocks);
	g_ptr_array_unref(result.instructions);
	g_ptr_array_unref(result.captures);
	g_ptr_array_unref(result.loads);
	pool_free(result.pool);
	return 0;
}

static void explain(void)
{
	assert_true(result_explain(&result, 0, NULL));
}

static struct block *block_at(uint64_t from, uint64_t to)
{
	struct block *block = g_new0(struct block, 1);

	block->site = (struct site){ .start = from, .end = to };
	g_ptr_array_add(result.blocks, block);
	return block;
}

/* Spread evenly from @low through @high cycles. */
static void tagged(struct block *block, unsigned int tags, int trips, int low, int high)
{
	result.cycles -= block->cycles.sum;
	for (int i = 0; i < trips; i++)
		block_add(block, low + (int64_t)i * (high - low + 1) / trips, tags, 1);
	result.cycles += block->cycles.sum;
}

static void trips(struct block *block, int count, int low, int high)
{
	tagged(block, 0, count, low, high);
}

/* @count events happened at @offset while trips were timed. */
static void sampled(const char *role, uint64_t offset, double count)
{
	struct instruction *instruction = g_new0(struct instruction, 1);
	struct result_event *event = event_for(role);

	instruction->site = (struct site){ .start = offset, .end = offset };
	instruction->event = event;
	instruction->period = count * OTHER_WORK / TIMING_WORK;
	instruction->samples = MAX(instruction->period / 10, 1);
	event->event.disturbed = true;
	event->event.attr.precise_ip = 2;
	event->work = OTHER_WORK;
	event->samples += instruction->samples;
	event->period += instruction->period;
	g_ptr_array_add(result.instructions, instruction);
}

static void stalled(uint64_t offset, double l2, double l3, double dram)
{
	sampled("l1-miss-stalls", offset, l2 + l3 + dram);
	sampled("l2-miss-stalls", offset, l3 + dram);
	sampled("l3-miss-stalls", offset, dram);
}

static const struct spike *spike_of(const struct block *block, uint64_t cycles)
{
	const struct spike *spike = block->spikes;

	while (spike->high < cycles)
		spike++;
	return spike;
}

/* The shares and costs are those of Chynoweth et al.'s example. */
static void loose_agreement_is_enough(void **state)
{
	struct block *block = block_at(0x100, 0x128);
	const double cycles = 25 * 100000;

	trips(block, 78200, 3, 3);
	trips(block, 9900, 6, 6);
	trips(block, 6500, 20, 24);
	trips(block, 5400, 100, 275);
	sampled("l2-hit", 0x110, 10800);
	sampled("l3-hit", 0x110, 6600);
	sampled("l3-miss", 0x110, 2600);
	stalled(0x110, 0.017 * cycles, 0.07 * cycles, 0.343 * cycles);
	explain();

	assert_int_equal(block->nr_spikes, 4);
	assert_int_equal(block->spikes[0].cause, CAUSE_BASELINE);
	assert_int_equal(block->spikes[1].cause, CAUSE_L2);
	assert_int_equal(block->spikes[2].cause, CAUSE_L3);
	assert_int_equal(block->spikes[3].cause, CAUSE_DRAM);
	assert_int_equal(block->spikes[3].instruction, 0x110);
	assert_float_equal(block->evidence->causes[CAUSE_DRAM].per_trip, 0.026, 1e-4);
}

static void a_block_that_always_misses_has_no_baseline_spike(void **state)
{
	struct block *block = block_at(0x100, 0x108);

	trips(block, 10000, 280, 340);
	sampled("l3-miss", 0x100, 8500);
	stalled(0x100, 0, 0, 10000 * 270);
	explain();

	assert_int_equal(block->nr_spikes, 1);
	assert_int_equal(block->spikes[0].cause, CAUSE_DRAM);
}

static void hits_that_the_core_hides_leave_the_baseline_alone(void **state)
{
	struct block *block = block_at(0x100, 0x140);

	trips(block, 10000, 12, 13);
	sampled("l2-hit", 0x110, 10000);
	stalled(0x110, 200, 0, 0);
	explain();

	assert_int_equal(block->spikes[0].cause, CAUSE_BASELINE);
}

static void events_are_shared_among_the_blocks_that_cover_a_load(void **state)
{
	struct block *outer = block_at(0x100, 0x130), *inner = block_at(0x118, 0x130);
	struct block *before = block_at(0x100, 0x110);

	trips(outer, 9000, 8, 8);
	trips(outer, 1000, 200, 240);
	trips(inner, 27000, 4, 4);
	trips(inner, 3000, 200, 240);
	trips(before, 50000, 3, 3);
	sampled("l3-miss", 0x120, 4000);
	explain();

	assert_float_equal(outer->evidence->causes[CAUSE_DRAM].per_trip, 0.1, 1e-6);
	assert_int_equal(spike_of(outer, 220)->cause, CAUSE_DRAM);
	assert_int_equal(spike_of(inner, 220)->cause, CAUSE_DRAM);
	assert_int_equal(before->evidence->causes[CAUSE_DRAM].samples, 0);
}

static void a_divide_is_not_blamed_on_a_rare_miss(void **state)
{
	struct block *block = block_at(0x100, 0x130);

	trips(block, 70000, 6, 6);
	trips(block, 30000, 44, 50);
	sampled("l3-hit", 0x110, 2000);
	stalled(0x110, 0, 2000 * 40, 0);
	explain();

	assert_int_equal(spike_of(block, 47)->cause, CAUSE_UNEXPLAINED);
	assert_int_equal(spike_of(block, 47)->instruction, 0);
}

static void a_spike_needs_stalls_to_match_its_cost(void **state)
{
	struct block *block = block_at(0x100, 0x130);

	trips(block, 90000, 6, 6);
	trips(block, 10000, 44, 50);
	sampled("l3-hit", 0x110, 10000);
	stalled(0x110, 0, 10000, 0);
	explain();

	assert_int_equal(spike_of(block, 47)->grounds, GROUNDS_TOO_FEW_STALLS);
}

/* Overlap leaves anything from a few cycles of a miss to all of it. */
static void a_broad_spike_is_named_by_its_mean(void **state)
{
	struct block *block = block_at(0x100, 0x130);

	trips(block, 94000, 1, 1);
	for (int high = 32; high <= 512; high *= 2)
		trips(block, 1200, 8, high);
	sampled("l3-hit", 0x110, 3000);
	sampled("l3-miss", 0x110, 6000);
	stalled(0x110, 0, 3000 * 2, 6000 * 100);
	explain();

	assert_int_equal(spike_of(block, 50)->cause, CAUSE_DRAM);
}

static void a_mispredict_not_taken_is_found_by_its_samples(void **state)
{
	struct block *through = block_at(0x100, 0x130), *taken = block_at(0x100, 0x118);

	trips(through, 2000, 5, 6);
	trips(through, 8000, 21, 26);
	trips(taken, 200000, 3, 3);
	sampled("mispredict", 0x118, 8000);
	explain();

	assert_float_equal(through->evidence->causes[CAUSE_MISPREDICT].per_trip, 0.8, 1e-6);
	assert_int_equal(spike_of(through, 23)->cause, CAUSE_MISPREDICT);
	assert_int_equal(spike_of(through, 23)->instruction, 0x118);
}

static void three_misses_in_one_trip_are_named(void **state)
{
	struct block *block = block_at(0x100, 0x130);

	trips(block, 5000, 23, 23);
	trips(block, 5000, 203, 203);
	for (uint64_t load = 0x108; load <= 0x118; load += 8)
		sampled("l3-hit", load, 5000);
	explain();

	assert_int_equal(spike_of(block, 23)->cause, CAUSE_BASELINE);
	assert_int_equal(spike_of(block, 203)->cause, CAUSE_L3);
}

/* By their usual costs the misses to DRAM would get nearly all. */
static void retire_latency_says_what_an_event_cost(void **state)
{
	struct block *block = block_at(0x100, 0x100);
	const struct cause_evidence *causes;
	struct instruction **samples;

	trips(block, 10000, 21, 21);
	sampled("l2-hit", 0x100, 10000);
	sampled("l3-miss", 0x100, 10000);
	samples = (struct instruction **)result.instructions->pdata;
	samples[0]->retire_cycles = 15.0 * samples[0]->period;
	samples[1]->retire_cycles = 5.0 * samples[1]->period;
	explain();

	causes = block->evidence->causes;
	assert_float_equal(causes[CAUSE_L2].cycles, 15, 0.01);
	assert_float_equal(causes[CAUSE_DRAM].cycles, 5, 0.01);
}

/* Without overlap, a miss to DRAM stalls for 12 cycles as L2's, 48 as L3's and 140 as its own. */
static void the_start_of_a_miss_is_not_blamed_on_nearer_levels(void **state)
{
	struct block *block = block_at(0x100, 0x100);
	const struct cause_evidence *causes;

	trips(block, 50000, 60, 60);
	trips(block, 50000, 200, 200);
	sampled("l3-hit", 0x100, 50000);
	sampled("l3-miss", 0x100, 50000);
	stalled(0x100, 100000 * 12, 100000 * 48, 50000 * 140);
	explain();

	causes = block->evidence->causes;
	assert_float_equal(causes[CAUSE_DRAM].cycles / causes[CAUSE_L3].cycles, 200.0 / 60, 0.4);
	assert_float_equal(causes[CAUSE_L2].cycles, 0, 0.5);
}

static void stall_shares_add_up_to_no_more_than_the_time(void **state)
{
	struct block *block = block_at(0x100, 0x108);
	const struct cause_evidence *causes;

	trips(block, 10000, 100, 100);
	sampled("l3-miss", 0x100, 4000);
	stalled(0x100, 0, 300000, 900000);
	explain();

	causes = block->evidence->causes;
	assert_float_equal(causes[CAUSE_L3].stall_share, 0.25, 1e-6);
	assert_float_equal(causes[CAUSE_DRAM].stall_share, 0.75, 1e-6);
}

/* By their rates and costs alone, these two spikes could be either way round. */
static void the_event_log_decides_trip_by_trip(void **state)
{
	struct block *block = block_at(0x100, 0x130);

	event_for(ROLE_COUNTED("l2-hit"))->event.log_mask = 1 << 3;
	event_for(ROLE_COUNTED("l3-hit"))->event.log_mask = 1 << 2;
	event_for(ROLE_COUNTED("l3-miss"))->event.log_mask = 1 << 1;
	trips(block, 8000, 5, 5);
	trips(block, 1000, 19, 20);
	tagged(block, TAG_LOGGED(3), 1000, 25, 26);
	sampled("l2-hit", 0x110, 1000);
	sampled("mispredict", 0x120, 1000);
	explain();

	assert_int_equal(spike_of(block, 19)->cause, CAUSE_MISPREDICT);
	assert_int_equal(spike_of(block, 25)->cause, CAUSE_L2);
	assert_int_equal(spike_of(block, 25)->grounds, GROUNDS_LOG);
}

static void a_flag_explains_a_penalty_but_not_a_miss(void **state)
{
	struct block *block = block_at(0x100, 0x130);

	trips(block, 8000, 5, 5);
	tagged(block, TAG_MISPREDICTED, 1000, 20, 27);
	tagged(block, TAG_MISPREDICTED, 500, 250, 300);
	explain();

	assert_int_equal(spike_of(block, 23)->cause, CAUSE_MISPREDICT);
	assert_int_equal(spike_of(block, 270)->grounds, GROUNDS_NOT_RECORDED);
}

/* Each block hides its own part of each latency, and its rates are off by up to a factor of two. */
static void costs_that_differ_between_blocks_give_no_wrong_cause(void **state)
{
	static const char *const roles[] = { NULL, "l2-hit", "l3-hit", "l3-miss" };
	static const double latencies[] = { 0, 12, 65, 340 };
	g_autoptr(GRand) rand = g_rand_new_with_seed(3);
	int middles[200][CAUSE_DRAM + 1], right = 0, wrong = 0;

	for (int i = 0; i < 200; i++) {
		struct block *block = block_at(0x100 * (i + 1), 0x100 * (i + 1) + 0x30);
		int base = g_rand_int_range(rand, 2, 12);
		double stalls[CAUSE_DRAM + 1];

		trips(block, 3000, base, base + 1);
		for (enum cause cause = CAUSE_L2; cause <= CAUSE_DRAM; cause++) {
			double cost = latencies[cause] * g_rand_double_range(rand, 0.45, 1.1);
			int count = g_rand_int_range(rand, 40, 600);

			middles[i][cause] = base + cost;
			trips(block, count, base + 0.85 * cost, base + 1.2 * cost);
			sampled(roles[cause], block->site.start + 8,
				count * exp2(g_rand_double_range(rand, -1, 1)));
			stalls[cause] = count * cost * g_rand_double_range(rand, 0.6, 1.2);
		}
		stalled(block->site.start + 8, stalls[CAUSE_L2], stalls[CAUSE_L3],
			stalls[CAUSE_DRAM]);
	}
	explain();

	for (int i = 0; i < 200; i++) {
		for (enum cause cause = CAUSE_L2; cause <= CAUSE_DRAM; cause++) {
			enum cause named =
				spike_of(result.blocks->pdata[i], middles[i][cause])->cause;

			right += named == cause;
			wrong += named != cause && named != CAUSE_UNEXPLAINED;
		}
	}
	assert_in_range(wrong, 0, 5);
	assert_in_range(right, 480, 600);
}

#define EXPLAINED(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		EXPLAINED(loose_agreement_is_enough),
		EXPLAINED(a_block_that_always_misses_has_no_baseline_spike),
		EXPLAINED(hits_that_the_core_hides_leave_the_baseline_alone),
		EXPLAINED(events_are_shared_among_the_blocks_that_cover_a_load),
		EXPLAINED(a_divide_is_not_blamed_on_a_rare_miss),
		EXPLAINED(a_spike_needs_stalls_to_match_its_cost),
		EXPLAINED(a_broad_spike_is_named_by_its_mean),
		EXPLAINED(a_mispredict_not_taken_is_found_by_its_samples),
		EXPLAINED(three_misses_in_one_trip_are_named),
		EXPLAINED(retire_latency_says_what_an_event_cost),
		EXPLAINED(the_start_of_a_miss_is_not_blamed_on_nearer_levels),
		EXPLAINED(stall_shares_add_up_to_no_more_than_the_time),
		EXPLAINED(the_event_log_decides_trip_by_trip),
		EXPLAINED(costs_that_differ_between_blocks_give_no_wrong_cause),
		cmocka_unit_test_setup_teardown(a_flag_explains_a_penalty_but_not_a_miss,
						start_plain, finish),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
