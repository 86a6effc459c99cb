/* SPDX-License-Identifier: GPL-2.0 */
/* One counter of a set: its period, and a 64-bit total that outlasts its width. */
#ifndef PMS_COUNTER_H
#define PMS_COUNTER_H

#include "msr.h"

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

/* Begins a new period at the next load. */
void pms_counter_set_period(struct pms_counter *counter, u32 period, u32 dither);
/* Picks the next offset, once @samples were taken with the last. */
void pms_counter_dither(struct pms_counter *counter, u32 samples);
/* After an overflow, with the counter stopped. */
void pms_counter_reload(struct pms_counter *counter);

#endif
