// SPDX-License-Identifier: GPL-2.0
#include "counter.h"

static u32 xorshift(u32 x)
{
	x ^= x << 13;
	x ^= x >> 17;
	return x ^ x << 5;
}

/*
 * A period that a loop's length divides samples the same spot for ever. A random walk moves it to
 * every phase; turning the walk back once it is a period off keeps the number of samples true.
 */
void pms_counter_dither(struct pms_counter *counter, u32 samples)
{
	bool shorten;
	s32 size;

	if (!counter->dither)
		return;
	counter->drift += (s64)counter->offset * samples;
	counter->random = xorshift(counter->random);
	size = 1 + reciprocal_scale(counter->random, counter->dither);
	shorten = abs(counter->drift) > counter->period ? counter->drift > 0 : counter->random & 1;
	counter->offset = shorten ? -size : size;
}

void pms_counter_set_period(struct pms_counter *counter, u32 period, u32 dither)
{
	counter->period = period;
	counter->dither = dither;
	counter->offset = 0;
	counter->drift = 0;
	pms_counter_dither(counter, 0);
	counter->value = pms_counter_countdown(counter, pms_counter_period(counter));
}

void pms_counter_reload(struct pms_counter *counter)
{
	u32 left;

	pms_counter_accumulate(counter);
	pms_counter_dither(counter, 1);
	left = pms_counter_period(counter);
	/* The events of the skid belong to the next period, unless they would use it up. */
	if (counter->value <= left - counter->min_period)
		left -= counter->value;
	counter->value = pms_counter_countdown(counter, left);
	pms_msr_write(counter->msr, counter->value);
}
