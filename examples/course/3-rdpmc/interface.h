/* SPDX-License-Identifier: MIT */
#ifndef INTERFACE_H
#define INTERFACE_H

#include <linux/types.h>

#include "../common/lesson.h"

/* Starting lets the calling thread read its own user-mode instructions with RDPMC. */
struct settings {
	__u32 unused;
};

struct results {
	__u64 switches; /* how often the thread was switched out */
};

#ifndef __KERNEL__
/* Fixed counter 0, with no system call. */
__u64 read_instructions(void);
#endif

#endif
