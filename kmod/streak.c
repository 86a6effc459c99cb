// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#define MAX_SAMPLES 256U

/* One offset, used this often, moves the samples by no more than a period. */
static u32 dither_allows(const struct pms_counter *counter)
{
	return counter->offset ? counter->period / abs(counter->offset) : MAX_SAMPLES;
}

void pms_streak_begin(struct pms_cpu *cpu)
{
	const struct pms_counter *counter = cpu->program->lone;
	struct pms_basic_group *cursor = cpu->ring.cursor, *limit = cpu->ring.limit;
	u32 period = pms_counter_period(counter);
	s64 samples = min(dither_allows(counter), MAX_SAMPLES);

	samples = min3(samples, (s64)(limit - cursor), cpu->budget / PMS_PMI_COST);
	if (samples <= 0)
		return;
	cpu->streak = (struct pms_streak){
		.first = cursor,
		.end = cursor + samples,
		.status = cpu->program->pmi_bits,
		.format = cpu->program->format,
		.reload = pms_counter_countdown(counter, period),
		.max_skid = period - counter->min_period,
		.msr = counter->msr,
	};
}

void pms_streak_end(struct pms_cpu *cpu)
{
	struct pms_counter *counter = cpu->program->lone;
	struct pms_streak *streak = &cpu->streak;
	u64 samples;

	/* Only this CPU's NMI adds to it, so the compiler is all that needs ordering. */
	WRITE_ONCE(streak->end, NULL);
	barrier();
	samples = (struct pms_basic_group *)cpu->ring.cursor - streak->first;
	streak->first = NULL;
	if (!samples)
		return;
	cpu->stats.pmis += samples;
	cpu->budget -= samples * PMS_PMI_COST;
	counter->drift += counter->offset * (s64)samples;
	/* Each reload kept its skid, as if it had been made at the overflow itself. */
	counter->total +=
		(-counter->value & counter->mask) + (samples - 1) * pms_counter_period(counter);
	counter->value = streak->reload;
}
