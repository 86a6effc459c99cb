// SPDX-License-Identifier: MIT
#include "../interface.h"

__u64 read_instructions(void)
{
	__u32 low, high;

	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(1U << 30));
	return (__u64)high << 32 | low;
}
