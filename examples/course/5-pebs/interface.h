/* SPDX-License-Identifier: MIT */
#ifndef INTERFACE_H
#define INTERFACE_H

#include <linux/types.h>

#include "../common/lesson.h"

#define MAX_BATCH   100
#define MAX_RECORDS 512

/* Take a record at each @period user-mode instructions, and an interrupt at each @batch records. */
struct settings {
	__u32 period, batch;
};

struct results {
	__u64 interrupts, records;
	__u64 ips[MAX_RECORDS];
};

#endif
