/* SPDX-License-Identifier: GPL-2.0 */
/* What the cycle model can observe. Every event that a counter counts is a sum of these. */
#pragma once

#include "types.h"

enum branch {
	NOT_TAKEN,
	TAKEN,
	JUMP,
	INDIRECT_JUMP,
	CALL,
	INDIRECT_CALL,
	RETURN,
	FAR,
	BRANCH_KINDS,
	NO_BRANCH = BRANCH_KINDS
};

enum level {
	L1,
	L2,
	L3,
	DRAM,
	LEVELS
};

enum signal {
	/* Each cycle is one of these. */
	INSTRUCTION,
	STALL_L2,
	STALL_L3,
	STALL_DRAM,
	STALL_RECOVERY,
	STALL_OTHER,

	LOCKED,
	DIVIDE,
	STORE,
	TLB_MISS,
	LOAD,				    /* + the level that had the line */
	BRANCH = LOAD + LEVELS,		    /* + its kind */
	MISPREDICT = BRANCH + BRANCH_KINDS, /* + its kind */
	SIGNALS = MISPREDICT + BRANCH_KINDS
};

#define CYCLES		   BITS(STALL_OTHER, INSTRUCTION)
#define STALLS		   BITS(STALL_OTHER, STALL_L2)
#define STALLS_FROM(level) BITS(STALL_DRAM, STALL_L2 + (level)-L2)
#define LOADS_FROM(level)  BITS(LOAD + DRAM, LOAD + (level))
#define BRANCHES	   BITS(BRANCH + FAR, BRANCH)
#define MISPREDICTS	   BITS(MISPREDICT + FAR, MISPREDICT)

static inline s64 signals_sum(const s64 *signals, u64 mask)
{
	s64 sum = 0;

	for_each_bit(signal, mask)
		sum += signals[signal];
	return sum;
}
