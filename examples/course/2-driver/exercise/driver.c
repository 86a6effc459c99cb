// SPDX-License-Identifier: MIT
#include <linux/errno.h>
#include <asm/processor.h>

#include "interface.h"
#include "pmu.h"

/* As they go into PerfEvtSel: the unit mask in bits 15:8, the event in 7:0. */
static const u16 p6_codes[FETCHES + 1] = {
	/* TODO: part 1: a code for each enum event. */
};

static const u16 icelake_codes[FETCHES + 1] = {
	/* TODO: part 2: the same for Ice Lake. */
};

/* 0 on the P6, which has no such CPUID leaf, or an empty one. */
static unsigned int perfmon_version(void)
{
	/* TODO: part 2: leaf 0xa, if leaf 0 says that it exists. Use cpuid_eax(). */
	return 0;
}

static bool has_counters(void)
{
	/* TODO: part 1: leaf 1 must give family 6, and the MSR feature. */
	return false;
}

int lesson_start(const struct settings *settings)
{
	if (!has_counters())
		return -ENODEV;
	if (settings->events[0] > FETCHES || settings->events[1] > FETCHES)
		return -EINVAL;

	/* TODO: zero both counters, select their events, and start them. */
	return 0;
}

void lesson_stop(void)
{
	/* TODO: stop both, and keep their counts. */
}

void lesson_read(struct results *results)
{
	/* TODO: read both. */
}
