/* SPDX-License-Identifier: MIT */
#ifndef INTERFACE_H
#define INTERFACE_H

#include <linux/types.h>

#include "../common/lesson.h"

#define MAX_SAMPLES 256

/* Take a sample at each @period user-mode instructions. */
struct settings {
	__u32 period;
};

struct results {
	__u64 count;
	struct {
		__u64 ip;   /* where the NMI arrived */
		__u64 skid; /* instructions between the overflow and then */
	} samples[MAX_SAMPLES];
};

#endif
