// SPDX-License-Identifier: MIT
#include <linux/errno.h>
#include <asm/processor.h>

#include "interface.h"
#include "pmu.h"

/* As they go into PerfEvtSel: the unit mask in bits 15:8, the event in 7:0. */
static const u16 p6_codes[FETCHES + 1] = {
	[CLOCKS] = 0x0079,
	[MISPREDICTS] = 0x00c5,
	[DATA_REFERENCES] = 0x0043,
	[FETCHES] = 0x0080,
};

static const u16 icelake_codes[FETCHES + 1] = {
	[CLOCKS] = 0x003c,
	[MISPREDICTS] = 0x00c5,
	[DATA_REFERENCES] = 0x81d0,
	[FETCHES] = 0x00c0,
};

/* 0 on the P6, which has no such CPUID leaf, or an empty one. */
static unsigned int perfmon_version(void)
{
	return cpuid_eax(0) >= 0xa ? cpuid_eax(0xa) & 0xff : 0;
}

static bool has_counters(void)
{
	return (cpuid_eax(1) >> 8 & 0xf) == 6 && (cpuid_edx(1) >> 5 & 1);
}

int lesson_start(const struct settings *settings)
{
	if (!has_counters())
		return -ENODEV;
	if (settings->events[0] > FETCHES || settings->events[1] > FETCHES)
		return -EINVAL;

	bool architectural = perfmon_version() >= 2;
	const u16 *codes = architectural ? icelake_codes : p6_codes;

	/* Counter 0 comes last: on the P6, its enable bit starts both. */
	for (int n = 1; n >= 0; n--) {
		msr_write(PERFCTR(n), 0);
		msr_write(PERFEVTSEL(n), codes[settings->events[n]] | SELECT_USR |
						 (architectural || n == 0 ? SELECT_EN : 0));
	}
	if (architectural)
		msr_write(GLOBAL_CTRL, COUNTER_BIT(0) | COUNTER_BIT(1));
	return 0;
}

void lesson_stop(void)
{
	if (perfmon_version() >= 2)
		msr_write(GLOBAL_CTRL, 0);
	msr_write(PERFEVTSEL(0), 0);
	msr_write(PERFEVTSEL(1), 0);
}

void lesson_read(struct results *results)
{
	for (int n = 0; n < 2; n++)
		results->counts[n] = msr_read(PERFCTR(n));
}
