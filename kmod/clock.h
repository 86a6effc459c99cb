/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMS_CLOCK_H
#define PMS_CLOCK_H

#include <linux/ktime.h>
#include <asm/tsc.h>

#include "uapi/pmuscope.h"

/* Safe in an NMI. */
static inline struct pmuscope_instant pms_clock_now(void)
{
	return (struct pmuscope_instant){ .ns = ktime_get_raw_fast_ns(), .tsc = rdtsc_ordered() };
}

#endif
