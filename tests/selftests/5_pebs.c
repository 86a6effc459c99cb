// SPDX-License-Identifier: GPL-2.0
/* PEBS, where the hardware writes to memory by itself. */
#include <unistd.h>

#include "support/stacks.h"

#define SAMPLES 100
#define PERIOD	10006
#define TRIPS	((uint64_t)SAMPLES * (PERIOD + 1) / SPIN_INSTRUCTIONS)

#define EVENT_LOADS 0x81d0

/* Word offsets, from Intel's layouts. */
enum {
	FIXED_R9 = 11,
	FIXED_ADDRESS = 19,
	BASIC_WORDS = 4,
	MEMORY_WORDS = 4,
	GPR_WORDS = 18,
	GPR_R9 = 11,
	XMM7 = 14,
};

struct findings {
	uint32_t groups;
	int in_loop, right_registers, right_address;
};

static const volatile uint64_t loaded;

static bool has_loop_registers(const struct record *record, uint32_t groups)
{
	const uint64_t *group = record->words + BASIC_WORDS;

	if (!record->adaptive)
		return record->words[FIXED_R9] == SPIN_R9;
	group += groups & PMUSCOPE_GROUP_MEMORY ? MEMORY_WORDS : 0;
	if ((groups & PMUSCOPE_GROUP_GPR) && group[GPR_R9] != SPIN_R9)
		return false;
	group += groups & PMUSCOPE_GROUP_GPR ? GPR_WORDS : 0;
	return (record->words[0] & 0xf) == groups &&
	       record->words[0] >> 48 == record->entry->record_size &&
	       (!(groups & PMUSCOPE_GROUP_XMM) || group[XMM7] == SPIN_R9);
}

static void examine(const struct record *record, void *context)
{
	struct findings *findings = context;

	if (in_spin(record->ip)) {
		findings->in_loop++;
		findings->right_registers += has_loop_registers(record, findings->groups);
	} else if (findings->groups & PMUSCOPE_GROUP_MEMORY) {
		findings->right_address +=
			record->words[record->adaptive ? BASIC_WORDS : FIXED_ADDRESS] ==
			(uintptr_t)&loaded;
	}
}

static struct reading sample(const struct request *request, struct findings *findings)
{
	int fd = start_session(request);
	struct ring ring = map_ring(fd, home_cpu);
	struct reading reading;

	if ((request->sets[0].counters[0].select & 0xffff) == EVENT_LOADS)
		load((uint64_t)SAMPLES * (PERIOD + 1), &loaded);
	else
		spin(TRIPS);
	must(fd, PMUSCOPE_CMD_STOP);
	findings->groups = request->sets[0].groups;
	drain(&ring, examine, findings);
	reading = read_session(fd);
	unmap_ring(&ring);
	close(fd);
	return reading;
}

static void test_mode(enum pmuscope_mode mode)
{
	struct request request = sampling_self(mode, EVENT_INSTRUCTIONS, PERIOD);
	struct findings findings = { 0 };
	struct reading reading = sample(&request, &findings);
	bool batched = mode == PMUSCOPE_MODE_PEBS;

	check_range(findings.in_loop, SAMPLES - 3, SAMPLES + 1, "%s: a record for each period",
		    mode_names[mode]);
	check_equal(findings.right_registers, findings.in_loop, "%s: in the CPU's layout",
		    mode_names[mode]);
	check_range(reading.stats.pmis, batched ? 0 : SAMPLES - 3,
		    batched ? SAMPLES / 10 : SAMPLES + 5, "%s: %s", mode_names[mode],
		    batched ? "with few interrupts" : "with an interrupt each");
}

/* All at once, each at its own period so that their records stay apart. */
static void test_every_counter(void)
{
	struct request request = sampling_self(PMUSCOPE_MODE_PEBS, EVENT_INSTRUCTIONS, PERIOD);
	uint64_t wanted = cap(PEBS_COUNTERS) & free_counters() & ((1ULL << PMUSCOPE_FIXED(1)) - 2);
	struct set *set = &request.sets[0];
	struct findings findings = { 0 };
	int64_t expected = 0;

	if (!has(EXTENDED_PEBS)) {
		skip("many counters take records at once", "no Extended PEBS");
		return;
	}
	for (unsigned int index = 0; index < 64; index++) {
		uint32_t period = PERIOD + 997 * set->nr_counters;

		if (!(wanted >> index & 1))
			continue;
		set->counters[set->nr_counters++] = (struct counter){
			.index = index,
			.period = period,
			.select = SELECT_USER | (index < PMUSCOPE_FIXED(0) ? EVENT_INSTRUCTIONS : 0)
		};
		expected += TRIPS * SPIN_INSTRUCTIONS / period;
	}
	sample(&request, &findings);
	check_range(findings.in_loop, expected * 95 / 100, expected + set->nr_counters,
		    "%u counters take records at once", set->nr_counters);
}

static void test_groups(uint32_t groups)
{
	struct request request = sampling_self(PMUSCOPE_MODE_PEBS, EVENT_INSTRUCTIONS, PERIOD);
	struct findings findings = { 0 };

	request.sets[0].groups = groups;
	sample(&request, &findings);
	check_range(findings.right_registers, SAMPLES - 3, SAMPLES + 1, "adaptive groups %#x",
		    groups);
}

static void test_address(void)
{
	struct request request = sampling_self(PMUSCOPE_MODE_PEBS, EVENT_LOADS, PERIOD);
	struct findings findings = { 0 };

	if (cap(PEBS_FORMAT) < 2 || (cap(PEBS_FORMAT) >= 4 && !has(ADAPTIVE_PEBS)) ||
	    !cap(LOAD_LATENCY_BITS)) {
		skip("loads give their address", "not on this core");
		return;
	}
	request.sets[0].groups = PMUSCOPE_GROUP_MEMORY;
	sample(&request, &findings);
	check_range(findings.right_address, SAMPLES * 9 / 10, SAMPLES + 1,
		    "loads give their address");
}

int main(void)
{
	static const uint32_t mixes[] = { 0x2, 0x4, 0x5, 0xa, 0xf };

	need_pmu();
	if (cap(NO_PEBS))
		skip_all("no usable PEBS");
	for (size_t i = 0; has(ADAPTIVE_PEBS) && !cap(NO_LBR) && i < ARRAY_SIZE(mixes); i++)
		test_groups(mixes[i]);
	do {
		test_mode(PMUSCOPE_MODE_PEBS_SINGLE);
		test_mode(PMUSCOPE_MODE_PEBS);
		test_every_counter();
		test_address();
		if (!cap(NO_LBR))
			test_stacks(PMUSCOPE_MODE_PEBS_SINGLE);
		if (!cap(NO_LBR) && has(ADAPTIVE_PEBS))
			test_stacks(PMUSCOPE_MODE_PEBS);
	} while (next_core_type());
	finish();
}
