/* SPDX-License-Identifier: GPL-2.0 */
/* One counter of a set: its period, and a 64-bit total that outlasts its width. */
#ifndef PMS_COUNTER_H
#define PMS_COUNTER_H

#include "msr.h"

/* Of a linear congruential generator, whose high bits are random enough for this. */
#define LCG_MULTIPLIER 1664525U

struct pms_counter {
	u64 value; /* as last read or written */
	u64 mask;
	u64 total;
	s64 drift;  /* events by which the dither has run ahead of the plain period */
	s32 offset; /* the dither in force */
	u32 msr;
	u32 period, dither, min_period;
	u32 period_mask;
	u32 random;
	u8 index;
	bool narrow; /* a write takes 32 bits and extends their sign */
};

/* The nearest to @value that a write can put in the counter. */
static inline u64 pms_counter_writable(const struct pms_counter *counter, u64 value)
{
	return (counter->narrow ? (u64)(s32)value : value) & counter->mask;
}

static inline void pms_counter_write(struct pms_counter *counter, u64 value)
{
	counter->value = pms_counter_writable(counter, value);
	pms_msr_write(counter->msr, counter->value);
}

static inline void pms_counter_accumulate(struct pms_counter *counter)
{
	u64 value = pms_msr_read(counter->msr);

	counter->total += (value - counter->value) & counter->mask;
	counter->value = value;
}

/* A sampling counter climbs from minus its period, so its top bit clears as it overflows. */
static inline bool pms_counter_overflowed(const struct pms_counter *counter)
{
	return counter->value <= counter->mask >> 1;
}

/* The value that overflows after @events, and what the hardware allows of it. */
static inline u64 pms_counter_countdown(const struct pms_counter *counter, u32 events)
{
	return -(u64)(events & counter->period_mask) & counter->mask;
}

static inline u32 pms_counter_period(const struct pms_counter *counter)
{
	return counter->period + counter->offset;
}

/*
 * Picks the next offset, once @samples were taken with the last. A period that a loop's length
 * divides samples the same spot for ever. A random walk moves it to every phase; turning the walk
 * back once it is a period off keeps the number of samples true.
 */
static __always_inline void pms_counter_dither(struct pms_counter *counter, u32 samples)
{
	s64 heading;
	s32 size;

	if (!counter->dither)
		return;
	counter->drift += (s64)counter->offset * samples;
	counter->random = counter->random * LCG_MULTIPLIER + 1;
	size = 1 + reciprocal_scale(counter->random << 1, counter->dither);
	heading = abs(counter->drift) > counter->period ? -counter->drift : (s32)counter->random;
	counter->offset = heading < 0 ? -size : size;
}

/* Begins a new period at the next load. */
static inline void pms_counter_set_period(struct pms_counter *counter, u32 period, u32 dither)
{
	counter->period = period;
	counter->dither = dither;
	counter->offset = 0;
	counter->drift = 0;
	pms_counter_dither(counter, 0);
	counter->value = pms_counter_countdown(counter, pms_counter_period(counter));
}

/* After an overflow, with the counter stopped. */
static __always_inline void pms_counter_reload(struct pms_counter *counter)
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

#endif
