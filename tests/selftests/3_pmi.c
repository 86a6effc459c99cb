// SPDX-License-Identifier: GPL-2.0
/* Sampling by NMI. */
#include <time.h>
#include <unistd.h>

#include "support/reader.h"
#include "support/session.h"
#include "support/work.h"

#define SAMPLES 200
/* Long enough for silicon to stay under the default rate limit, and a multiple of the loop. */
#define PERIOD 20000
#define TRIPS  ((uint64_t)SAMPLES * PERIOD / SPIN_INSTRUCTIONS)

#define GPR_R9 (4 + 11)

struct findings {
	int in_loop, with_r9, mine, timely, of_second, retuned;
	uint64_t second_bit, begin_ns, end_ns;
	bool seen[SPIN_INSTRUCTIONS * 4];
};

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_RAW, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void examine(const struct record *record, void *context)
{
	const struct pmuscope_entry *entry = record->entry;
	struct findings *findings = context;
	uint64_t tsc = record->words[3];

	findings->mine += entry->pid == (uint32_t)getpid() && entry->tid == entry->pid;
	findings->timely += entry->begin.tsc <= tsc && tsc <= entry->end.tsc &&
			    findings->begin_ns <= entry->begin.ns &&
			    entry->end.ns <= findings->end_ns;
	findings->of_second += record->words[2] == findings->second_bit;
	findings->retuned += entry->generation == 1;
	if (!in_spin(record->ip))
		return;
	findings->in_loop++;
	findings->seen[record->ip - (uintptr_t)spin_loop] = true;
	findings->with_r9 += entry->record_size > GPR_R9 * 8 && record->words[GPR_R9] == SPIN_R9;
}

/* @retuned, if given, is put in force for a second loop. */
static struct reading sample(const struct request *request, const struct request *retuned,
			     struct findings *findings)
{
	struct reading reading;
	struct ring ring;
	int fd;

	findings->begin_ns = now();
	fd = start_session(request);
	spin(TRIPS);
	if (retuned && !submit(fd, PMUSCOPE_CMD_RETUNE, retuned))
		spin(TRIPS);
	must(fd, PMUSCOPE_CMD_STOP);
	findings->end_ns = now();
	ring = map_ring(fd, home_cpu);
	drain(&ring, examine, findings);
	reading = read_session(fd);
	unmap_ring(&ring);
	close(fd);
	return reading;
}

static void test_samples(void)
{
	struct request request = sampling_self(PMUSCOPE_MODE_PMI, EVENT_INSTRUCTIONS, PERIOD);
	struct findings findings = { 0 };
	struct reading reading;

	request.sets[0].groups = PMUSCOPE_GROUP_GPR;
	request.flags = PMUSCOPE_F_TIME_HANDLER;
	reading = sample(&request, NULL, &findings);
	check_equal(reading.stats.samples + reading.stats.losses[PMUSCOPE_LOSS_LATE_PMI],
		    reading.sets[0].counts[0] / PERIOD, "a sample for each period counted");
	check_range(findings.in_loop, SAMPLES - 10, SAMPLES + 1, "samples fall in the loop");
	check_equal(findings.with_r9, findings.in_loop, "with its registers");
	check_equal(findings.mine, reading.stats.samples, "under this task's name");
	check_equal(findings.timely, reading.stats.samples, "between their span's clock readings");
	check_range(reading.timed_pmis, reading.stats.samples, reading.stats.samples + 10,
		    "and each PMI is timed");
}

static void test_dither(void)
{
	struct request request = sampling_self(PMUSCOPE_MODE_PMI, EVENT_INSTRUCTIONS, PERIOD);
	struct findings findings = { 0 };
	int places = 0;

	request.sets[0].counters[0].dither = PERIOD / 8;
	check_range(sample(&request, NULL, &findings).stats.samples, SAMPLES - 5, SAMPLES + 3,
		    "dither keeps the number of samples");
	for (size_t i = 0; i < ARRAY_SIZE(findings.seen); i++)
		places += findings.seen[i];
	check_range(places, 10, SPIN_INSTRUCTIONS,
		    "and spreads them over a loop that divides the period");
}

static void test_two_counters(void)
{
	struct request request = sampling_self(PMUSCOPE_MODE_PMI, EVENT_INSTRUCTIONS, PERIOD);
	struct findings findings = { .second_bit = 1ULL << PMUSCOPE_FIXED(0) };

	if (!(free_counters() & findings.second_bit)) {
		skip("two counters sample at once", "fixed counter 0 is not free");
		return;
	}
	request.sets[0].counters[1] = (struct counter){ .index = PMUSCOPE_FIXED(0),
							.select = SELECT_USER,
							.period = 2 * PERIOD };
	request.sets[0].nr_counters = 2;
	check_range(sample(&request, NULL, &findings).stats.samples, SAMPLES * 3 / 2 - 5,
		    SAMPLES * 3 / 2 + 3, "two counters sample at once");
	check_range(findings.of_second, SAMPLES / 2 - 3, SAMPLES / 2 + 1, "each at its own period");
}

static void test_retune(void)
{
	struct request request = sampling_self(PMUSCOPE_MODE_PMI, EVENT_INSTRUCTIONS, 4 * PERIOD);
	struct request retuned = sampling_self(PMUSCOPE_MODE_PMI, EVENT_INSTRUCTIONS, 2 * PERIOD);
	struct findings findings = { 0 };

	check_range(sample(&request, &retuned, &findings).stats.samples, SAMPLES * 3 / 4 - 4,
		    SAMPLES * 3 / 4 + 1, "a period changes on the run");
	check_range(findings.retuned, SAMPLES / 2 - 2, SAMPLES / 2 + 1,
		    "and the entries say from where");
}

int main(void)
{
	need_pmu();
	test_dither();
	test_retune();
	do {
		test_samples();
		test_two_counters();
	} while (next_core_type());
	finish();
}
