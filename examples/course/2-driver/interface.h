/* SPDX-License-Identifier: MIT */
#ifndef INTERFACE_H
#define INTERFACE_H

#include <linux/types.h>

#include "../common/lesson.h"

enum event {
	CLOCKS,
	MISPREDICTS,
	DATA_REFERENCES,
	FETCHES,
};

/* Count both from 0, in user mode only. Starting fails with -ENODEV on a CPU that is not known. */
struct settings {
	enum event events[2];
};

struct results {
	__u64 counts[2];
};

#endif
