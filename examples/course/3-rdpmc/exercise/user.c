// SPDX-License-Identifier: MIT
#include "../interface.h"

__u64 read_instructions(void)
{
	/* TODO: RDPMC takes the counter's number in ECX, with bit 30 set for a fixed one. */
	return 0;
}
