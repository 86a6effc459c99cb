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

/* Where a load found its line. */
enum level {
	L1,
	FILL_BUFFER, /* on its way to L1 already */
	L2,
	L3,
	OTHER_CORE, /* modified there: Intel's HITM */
	DRAM,
	LEVELS
};

enum signal {
	/* In each cycle something retires, or retirement waits for one of these. */
	ACTIVE,
	STALL_L1,
	STALL_L2,
	STALL_L3,
	STALL_DRAM,
	STALL_STORE,
	STALL_OTHER,

	/* Each issue slot is one of these, as top-down analysis divides them. */
	SLOT_RETIRING,
	SLOT_WRONG_PATH,
	SLOT_RECOVERY,
	SLOT_CLEAR,
	SLOT_CLEAR_RECOVERY,
	SLOT_FETCH_LATENCY,
	SLOT_FETCH_BANDWIDTH,
	SLOT_MEMORY,
	SLOT_CORE,

	INSTRUCTION,
	DIVIDE,
	DIVIDER_CYCLE,
	WALK_CYCLE,
	ORDERING_CLEAR,
	CODE_CLEAR, /* self-modifying code */
	FP_ASSIST,
	UOP_CACHE_MISS,
	CODE_L1_MISS,
	CODE_L2_MISS,
	CODE_TLB_MISS,
	CODE_WALK,
	LONG_FETCH, /* the front end starved issue for as long as MSR_PEBS_FRONTEND asks */
	RESTEER,    /* a branch that the target buffer did not know */

	/* At most one of each for an access. */
	STORE,
	LOCKED,
	SPLIT_LOAD,
	SPLIT_STORE,
	BLOCKED_LOAD,
	SLOW_LOAD, /* slower than MSR_PEBS_LD_LAT */
	STLB_HIT,
	LOAD_WALK,
	STORE_WALK,
	STORE_L2_HIT, /* it asked L2 for its line */
	STORE_L2_MISS,
	LOAD,				    /* + its level */
	BRANCH = LOAD + LEVELS,		    /* + its kind */
	MISPREDICT = BRANCH + BRANCH_KINDS, /* + its kind */

	/* The rest need OF() in place of BIT(). These are lines, whatever asked for them. */
	L3_HIT = MISPREDICT + BRANCH_KINDS,
	L3_MISS,

	/* The rest need the out-of-order core. */
	SCOREBOARD_CYCLE, /* issue waits for a serializing operation */
	FP_DIVIDER_CYCLE,
	CLEAR_RESTEER_CYCLE, /* issue waits for the right path after a mispredict or a clear */
	RESTEER_CYCLE,
	CODE_TLB_CYCLE,
	CODE_L1_CYCLE, /* fetch waits for a line; the next signal is each such wait */
	CODE_L1_WAIT,
	FILL_BUFFER_CYCLE, /* a miss waits for one; likewise */
	FILL_BUFFER_WAIT,
	PREFETCH_L2_HIT, /* by a prefetch instruction */
	MS_UOP,		 /* from the microcode sequencer */
	MS_CYCLE,
	MS_SWITCH,

	/* uops.c. The decoders and the micro-op cache each have two more signals. */
	MITE_UOP,
	DSB_UOP = MITE_UOP + 3,
	COMPLEX_UOP = DSB_UOP + 3, /* decoded, and not its instruction's first */
	HEAVY_UOP,		   /* of an instruction that has several */
	EXECUTED_UOP,
	FUSED_PAIR,
	FP_SCALAR, /* + 1 for single precision, as in the next two */
	FP_128 = FP_SCALAR + 2,
	FP_256 = FP_128 + 2,
	X87_UOP = FP_256 + 2,
	VECTOR_ADD_128,
	VECTOR_ADD_256,
	VECTOR_MULTIPLY_256,
	NOP,
	PAUSE,

	/* timeline.c. In each cycle 1, 2, 3 or more micro-ops execute, or none. */
	PORTS_1,
	PORTS_2,
	PORTS_3,
	PORTS_4,
	IDLE_L1, /* by the furthest level that a load has got to */
	IDLE_L2,
	IDLE_L3,
	IDLE_DRAM,
	IDLE_STORE,   /* no load is under way, and the store buffer is full */
	IDLE_WAITING, /* neither, but the scheduler holds micro-ops */
	IDLE_EMPTY,
	LOADING_L1, /* a load is under way, whatever executes */
	LOADING_L2,
	LOADING_L3,
	LOADING_DRAM,
	STORE_BOUND,   /* the store buffer is full, and no load holds execution up */
	BLOCKED_EMPTY, /* the scheduler is empty, through no fault of the front end */
	SIGNALS
};

enum {
	ANY_IN_CYCLE = 1,
	FULL_CYCLE
};

typedef unsigned __int128 signal_set;

_Static_assert(L3_HIT <= 64 && SIGNALS < 128, "a set of signals has a bit for each");

#define OF(signal)	   ((signal_set)1 << (signal))
#define RANGE(first, last) (2 * OF(last) - OF(first))

#define CYCLES		    BITS(STALL_OTHER, ACTIVE)
#define STALLS		    BITS(STALL_OTHER, STALL_L1)
#define STALLS_FROM(level)  BITS(STALL_DRAM, STALL_##level)
#define SLOTS		    BITS(SLOT_CORE, SLOT_RETIRING)
#define BAD_SPECULATION	    BITS(SLOT_CLEAR_RECOVERY, SLOT_WRONG_PATH)
#define RECOVERY	    (BIT(SLOT_RECOVERY) | BIT(SLOT_CLEAR_RECOVERY))
#define MISPREDICT_SLOTS    (BIT(SLOT_WRONG_PATH) | BIT(SLOT_RECOVERY))
#define FRONT_END	    (BIT(SLOT_FETCH_LATENCY) | BIT(SLOT_FETCH_BANDWIDTH))
#define BACK_END	    (BIT(SLOT_MEMORY) | BIT(SLOT_CORE))
#define CLEARS		    (BIT(ORDERING_CLEAR) | BIT(CODE_CLEAR) | BIT(FP_ASSIST))
#define ACCESSES	    BITS(LOAD + DRAM, STORE)
#define LOADS_FROM(level)   BITS(LOAD + DRAM, LOAD + (level))
#define BRANCHES	    BITS(BRANCH + FAR, BRANCH)
#define MISPREDICTS	    BITS(MISPREDICT + FAR, MISPREDICT)
#define IDLE		    RANGE(IDLE_L1, IDLE_EMPTY)
#define IDLE_FROM(level)    RANGE(IDLE_##level, IDLE_DRAM)
#define LOADING_FROM(level) RANGE(LOADING_##level, LOADING_DRAM)
#define TIMELINE	    RANGE(PORTS_1, BLOCKED_EMPTY)
/* Retirement's stalls can stand in for these. */
#define MISS_CYCLES (IDLE_FROM(L1) | LOADING_FROM(L1) | OF(STORE_BOUND))
/* The in-order core has none of these. */
#define OUT_OF_ORDER_ONLY                                                             \
	(BITS(RESTEER, WALK_CYCLE) | BITS(BLOCKED_LOAD, SPLIT_LOAD) | BIT(STLB_HIT) | \
	 BIT(STALL_L1) | BIT(STALL_STORE) | BITS(STORE_L2_MISS, STORE_L2_HIT) |       \
	 RANGE(SCOREBOARD_CYCLE, PAUSE) | OF(IDLE_L1) | OF(STORE_BOUND) | OF(BLOCKED_EMPTY))
/* These come too often to look at the counters after each. */
#define COMMON (CYCLES | SLOTS | BIT(INSTRUCTION) | BIT(STORE) | BIT(LOAD + L1) | BRANCHES)

/* Why a cycle was spent, in the truth file. */
enum cause {
	CAUSE_THROUGHPUT,
	CAUSE_CHAIN,
	CAUSE_DIVIDE,
	CAUSE_MISPREDICT,
	CAUSE_FRONTEND,
	CAUSE_L2,
	CAUSE_L3,
	CAUSE_SHARING,
	CAUSE_DRAM,
	CAUSE_TLB,
	CAUSE_LOCK,
	CAUSE_SPLIT,
	CAUSE_STORE_FORWARD,
	CAUSE_ASSIST,
	CAUSE_CLEAR,
	CAUSE_OTHER, /* PEBS assists, and instructions that empty the pipeline */
	CAUSES,
	NO_CAUSE = CAUSE_THROUGHPUT
};

static inline enum cause cause_of_level(enum level level)
{
	return level < L2 ? NO_CAUSE : CAUSE_L2 + level - L2;
}

static inline enum signal stall_of_level(enum level level)
{
	static const u8 stalls[LEVELS] = { STALL_L1, STALL_L2, STALL_L2,
					   STALL_L3, STALL_L3, STALL_DRAM };

	return stalls[level];
}

static inline s64 signals_sum(const s64 *signals, signal_set set)
{
	s64 sum = 0;

	for_each_bit(signal, (u64)set)
		sum += signals[signal];
	for_each_bit(signal, (u64)(set >> 64))
		sum += signals[64 + signal];
	return sum;
}
