// SPDX-License-Identifier: GPL-2.0
/* Which signals each event code counts, and on which counters. */
#include "events.h"

#define ON(kinds)     ((u64)(kinds) << BRANCH)
#define MISSED(kinds) ((u64)(kinds) << MISPREDICT)
#define CONDITIONAL   (BIT(NOT_TAKEN) | BIT(TAKEN))
#define CALLS	      (BIT(CALL) | BIT(INDIRECT_CALL))
#define INDIRECT      (BIT(INDIRECT_JUMP) | BIT(INDIRECT_CALL))
#define NEAR_TAKEN    BITS(RETURN, TAKEN)
#define RETIRED	      BIT(INSTRUCTION)
#define UOPS	      BIT(SLOT_RETIRING)
#define ISSUED	      (BIT(SLOT_RETIRING) | BIT(SLOT_WRONG_PATH) | BIT(SLOT_CLEAR))
#define FROM(level)   BIT(LOAD + (level))
#define L3_HITS	      (FROM(L3) | FROM(OTHER_CORE))
#define WALKS	      (BIT(LOAD_WALK) | BIT(STORE_WALK))
/* Only for what the model has, and never does. Events that it lacks are left out. */
#define NEVER 0

/* clang-format off */
/* Where L2 is the last level, its requests and misses are those of loads alone. */
#define LOADS_AT_L2 { 0x4f2e, LOADS_FROM(L2) }, { 0x412e, FROM(DRAM) }

static const struct event architectural[] = {
	{ 0x003c, CYCLES }, { 0x013c, CYCLES, CRYSTAL }, { 0x00c0, RETIRED },
	{ 0x4f2e, OF(L3_HIT) | OF(L3_MISS) }, { 0x412e, OF(L3_MISS) },
	{ 0x00c4, BRANCHES }, { 0x00c5, MISPREDICTS }, { 0 }
};

static const struct event p6[] = {
	{ 0x0079, CYCLES }, { 0x00c0, RETIRED }, { 0x00c2, UOPS }, { 0x0080, RETIRED },
	{ 0x0081, BIT(CODE_L1_MISS) }, { 0x0013, BIT(DIVIDE) }, { 0x00a2, STALLS },
	{ 0x0043, LOADS_FROM(L1) | BIT(STORE) }, { 0x0045, LOADS_FROM(L2) },
	{ 0x0f2e, LOADS_FROM(L2) }, { 0x0024, LOADS_FROM(L3) },
	{ 0x00c4, BRANCHES }, { 0x00c5, MISPREDICTS }, { 0x00c9, ON(NEAR_TAKEN) }, { 0 }
};

/*
 * Core 2 has no L3: its L2 stands for the model's L2 and L3 together. A micro-op is dispatched as
 * it was issued, so none counts as fused.
 */
static const struct event core2[] = {
	{ 0x01c0, LOADS_FROM(L1) }, { 0x02c0, BIT(STORE) }, LOADS_AT_L2,
	{ 0x0f40, LOADS_FROM(L1) }, { 0x0140, LOADS_FROM(L2) }, { 0x0f41, BIT(STORE) },
	{ 0x0f42, BIT(LOCKED) }, { 0x00a0, ISSUED }, { 0x08c2, UOPS },
	{ 0x01c2, NEVER }, { 0x02c2, NEVER }, { 0x04c2, NEVER },
	{ 0x0cc4, ON(NEAR_TAKEN) }, { 0x03c4, ON(BIT(NOT_TAKEN)) }, { 0x0fc4, BRANCHES },
	{ 0x02c4, MISSED(BIT(NOT_TAKEN)) }, { 0x08c4, MISSED(NEAR_TAKEN) },
	{ 0x01cb, LOADS_FROM(FILL_BUFFER) }, { 0x02cb, LOADS_FROM(L2) },
	{ 0x04cb, FROM(DRAM) }, { 0x08cb, FROM(DRAM) },
	{ 0x10cb, BIT(LOAD_WALK) }, { 0x0108, WALKS }, { 0x0208, BIT(LOAD_WALK) },
	{ 0x020c, BIT(WALK_CYCLE) }, { 0x10dc, RECOVERY, PER_CYCLE },
	{ 0x0013, BIT(DIVIDE) }, { 0x0014, BIT(DIVIDER_CYCLE) }, { 0x0081, BIT(CODE_L1_MISS) },
	{ 0x00e6, BIT(RESTEER) }, { 0 }
};

/* The last three are for erratum AAK100, and have no unit mask. */
static const struct event nehalem[] = {
	{ 0x01c0, RETIRED }, { 0x01c2, UOPS }, { 0x02c2, UOPS }, { 0x010e, ISSUED },
	{ 0x01c4, ON(CONDITIONAL) }, { 0x02c4, ON(CALLS) }, { 0x04c4, BRANCHES },
	{ 0x7f89, MISPREDICTS }, { 0x010b, LOADS_FROM(L1) }, { 0x020b, BIT(STORE) },
	{ 0x100b, BIT(SLOW_LOAD), LOAD_LATENCY }, { 0x01cb, FROM(L1) }, { 0x02cb, FROM(L2) },
	{ 0x04cb, FROM(L3) }, { 0x08cb, FROM(OTHER_CORE) }, { 0x10cb, FROM(DRAM) },
	{ 0x40cb, FROM(FILL_BUFFER) }, { 0x80cb, BIT(LOAD_WALK) }, { 0x0114, BIT(DIVIDER_CYCLE) },
	{ 0x00b1, NEVER }, { 0x00b5, NEVER }, { 0x00d2, NEVER }, { 0 }
};

/* Goldmont, Haswell and all later cores. */
static const struct event memory[] = {
	{ 0x81d0, LOADS_FROM(L1) }, { 0x82d0, BIT(STORE) }, { 0x83d0, LOADS_FROM(L1) | BIT(STORE) },
	{ 0x11d0, BIT(LOAD_WALK) }, { 0x12d0, BIT(STORE_WALK) }, { 0x21d0, BIT(LOCKED) },
	{ 0x41d0, BIT(SPLIT_LOAD) }, { 0x42d0, BIT(SPLIT_STORE) }, { 0x0203, BIT(BLOCKED_LOAD) },
	{ 0x01d1, FROM(L1) }, { 0x02d1, FROM(L2) }, { 0x04d1, L3_HITS },
	{ 0x08d1, LOADS_FROM(L2) }, { 0x10d1, LOADS_FROM(L3) }, { 0x40d1, FROM(FILL_BUFFER) },
	{ 0x02c3, BIT(ORDERING_CLEAR) }, { 0 }
};

/* Until Golden Cove moved them, and on the Atoms from Tremont on. */
static const struct event tlbs[] = {
	{ 0x0e08, BIT(LOAD_WALK) }, { 0x1008, BIT(WALK_CYCLE) }, { 0x2008, BIT(STLB_HIT) },
	{ 0x0e49, BIT(STORE_WALK) }, { 0x0e85, BIT(CODE_WALK) }, { 0 }
};

/* Haswell and every later big core. */
static const struct event big_core[] = {
	{ 0x01c0, RETIRED }, { 0x02c2, UOPS }, { 0x019c, FRONT_END },
	{ 0x02c4, ON(CALLS) }, { 0x08c4, ON(BIT(RETURN)) }, { 0x10c4, ON(BIT(NOT_TAKEN)) },
	{ 0x20c4, ON(NEAR_TAKEN) }, { 0x40c4, ON(BIT(FAR)) }, { 0x20c5, MISSED(NEAR_TAKEN) },
	{ 0x02c5, MISSED(CALLS) }, { 0x08c5, MISSED(BIT(RETURN)) },
	{ 0x20d1, FROM(DRAM) }, { 0x04d2, FROM(OTHER_CORE) }, { 0x08d2, FROM(L3) },
	{ 0x01d3, FROM(DRAM) }, { 0x0151, LOADS_FROM(L2) }, { 0xe124, LOADS_FROM(L2) },
	{ 0xc224, BIT(STORE_L2_HIT) }, { 0x2224, BIT(STORE_L2_MISS) },
	{ 0x01cd, BIT(SLOW_LOAD), LOAD_LATENCY },
	{ 0x01a3, LOADING_FROM(L3), PER_UMASK }, { 0x02a3, LOADING_FROM(DRAM), PER_UMASK },
	{ 0x04a3, IDLE, PER_UMASK }, { 0x05a3, IDLE_FROM(L3), PER_UMASK },
	{ 0x06a3, IDLE_FROM(DRAM), PER_UMASK }, { 0x08a3, LOADING_FROM(L2), PER_UMASK },
	{ 0x0ca3, IDLE_FROM(L2), PER_UMASK }, { 0x10a3, LOADING_FROM(L1), PER_UMASK },
	{ 0x02a6, OF(PORTS_1) }, { 0x04a6, OF(PORTS_2) }, { 0x08a6, OF(PORTS_3) },
	{ 0x01b1, OF(EXECUTED_UOP) }, { 0x02b1, OF(EXECUTED_UOP) }, { 0x10b1, OF(X87_UOP) },
	{ 0x0479, OF(MITE_UOP) }, { 0x0879, OF(DSB_UOP) }, { 0x0248, OF(FILL_BUFFER_CYCLE) },
	{ 0x0480, OF(CODE_L1_CYCLE) }, { 0x0483, OF(CODE_TLB_CYCLE) },
	{ 0x01c7, OF(FP_SCALAR) }, { 0x02c7, OF(FP_SCALAR + 1) }, { 0x04c7, OF(FP_128) },
	{ 0x08c7, OF(FP_128 + 1) }, { 0x10c7, OF(FP_256) }, { 0x20c7, OF(FP_256 + 1) },
	/* AVX-512, a length-changing prefix's stall, the loop stream detector, remote and persistent memory */
	{ 0x40c7, NEVER }, { 0x80c7, NEVER }, { 0x0187, NEVER }, { 0x01a8, NEVER },
	{ 0x02d3, NEVER }, { 0x04d3, NEVER }, { 0x08d3, NEVER }, { 0x10d3, NEVER }, { 0x80d1, NEVER },
	{ 0x01c3, CLEARS }, { 0x04c3, BIT(CODE_CLEAR) },
	{ 0x01c6, BITS(RESTEER, UOP_CACHE_MISS), FRONT_END_TAG }, { 0 }
};

static const struct event haswell[] = {
	{ 0x01c2, UOPS }, { 0x030d, RECOVERY, PER_CYCLE },
	{ 0x02a3, LOADING_FROM(L1), PER_UMASK }, { 0x06a3, IDLE_FROM(L1), PER_UMASK },
	{ 0x08a2, OF(STORE_BOUND) }, { 0x015e, OF(IDLE_EMPTY) },
	{ 0x6008, BIT(STLB_HIT) }, { 0x0280, BIT(CODE_L1_MISS) }, { 0x1fe6, BIT(RESTEER) }, { 0 }
};

static const struct event until_skylake[] = {
	{ 0x01c4, ON(CONDITIONAL) }, { 0x04c4, BRANCHES },
	{ 0x01c5, MISSED(CONDITIONAL) }, { 0x04c5, MISPREDICTS },
	{ 0x01a6, IDLE_FROM(L1) | OF(IDLE_WAITING) }, { 0x40a6, OF(STORE_BOUND) },
	{ 0x2479, OF(MITE_UOP) }, { 0x1879, OF(DSB_UOP) }, { 0x04c2, OF(FUSED_PAIR) },
	{ 0x0159, OF(SCOREBOARD_CYCLE) }, { 0x023c, CYCLES, CRYSTAL },
	{ 0x0114, BIT(DIVIDER_CYCLE) }, { 0x1eca, BIT(FP_ASSIST) }, { 0 }
};

static const struct event until_icelake[] = {
	{ 0x010e, ISSUED }, { 0x010d, RECOVERY, PER_CYCLE }, { 0x100d, NEVER },
	{ 0x3079, OF(MS_UOP) }, { 0x800d, OF(CLEAR_RESTEER_CYCLE) }, { 0x02ab, NEVER },
	{ 0x0156, OF(MITE_UOP + ANY_IN_CYCLE) | OF(COMPLEX_UOP) },
	{ 0x14a3, IDLE_FROM(L1), PER_UMASK }, { 0x0914, BIT(DIVIDER_CYCLE) },
	{ 0x0283, BIT(CODE_L1_MISS) }, { 0x01e6, BIT(RESTEER) },
	{ 0x01b7, LOADS_FROM(L3), OFFCORE_0 }, { 0x01bb, LOADS_FROM(L3), OFFCORE_1 }, { 0 }
};

static const struct event from_icelake[] = {
	{ 0x01c4, ON(BIT(TAKEN)) }, { 0x80c4, ON(INDIRECT) }, { 0x01c5, MISSED(BIT(TAKEN)) },
	{ 0x10c5, MISSED(BIT(NOT_TAKEN)) }, { 0x80c5, MISSED(INDIRECT) },
	{ 0x01a4, CYCLES, PER_SLOT }, { 0x02a4, BACK_END },
	{ 0x40a6, OF(STORE_BOUND), PER_UMASK }, { 0x80a6, OF(IDLE_WAITING) },
	{ 0x02a2, OF(SCOREBOARD_CYCLE) }, { 0x02ec, CYCLES }, { 0x02c0, OF(NOP) },
	{ 0x0114, OF(FP_DIVIDER_CYCLE) }, { 0x40cc, OF(PAUSE) }, { 0xc824, OF(PREFETCH_L2_HIT) },
	{ 0x08a4, MISPREDICT_SLOTS }, { 0x02c1, BIT(FP_ASSIST) }, { 0 }
};

static const struct event from_golden_cove[] = {
	{ 0x013c, CYCLES }, { 0x01ae, ISSUED }, { 0x01ad, RECOVERY, PER_CYCLE },
	{ 0x10ad, NEVER }, { 0x03c6, BITS(RESTEER, UOP_CACHE_MISS), FRONT_END_TAG },
	{ 0x0e12, BIT(LOAD_WALK) }, { 0x1012, BIT(WALK_CYCLE) }, { 0x2012, BIT(STLB_HIT) },
	{ 0x0e13, BIT(STORE_WALK) }, { 0x0e11, BIT(CODE_WALK) }, { 0x0160, BIT(RESTEER) },
	{ 0x04a4, BAD_SPECULATION }, { 0x10a4, BIT(SLOT_MEMORY) },
	{ 0x21a6, IDLE_FROM(L1), PER_UMASK }, { 0x09b0, BIT(DIVIDER_CYCLE) },
	{ 0x0247, LOADING_FROM(L2), PER_UMASK }, { 0x0347, IDLE_FROM(L2), PER_UMASK },
	{ 0x0547, IDLE_FROM(L3), PER_UMASK }, { 0x0947, IDLE_FROM(DRAM), PER_UMASK },
	{ 0x80ad, OF(CLEAR_RESTEER_CYCLE) }, { 0x40ad, OF(RESTEER_CYCLE) }, { 0x2079, OF(MS_UOP) },
	{ 0x04c2, OF(MS_UOP) }, { 0x01c2, OF(HEAVY_UOP) }, { 0x01a5, OF(BLOCKED_EMPTY) },
	{ 0x01b0, OF(FP_DIVIDER_CYCLE) }, { 0x10c0, OF(FUSED_PAIR) }, { 0x03e5, LOADS_FROM(L1) | BIT(STORE) },
	{ 0x03e7, OF(VECTOR_ADD_128) }, { 0x0ce7, OF(VECTOR_ADD_256) }, { 0x80e7, OF(VECTOR_MULTIPLY_256) },
	/* A penalty for leaving the micro-op cache; VNNI, half precision, AMX and TPAUSE, which QEMU lacks */
	{ 0x0261, NEVER }, { 0x10e7, NEVER }, { 0x20e7, NEVER }, { 0x03cf, NEVER }, { 0x1ccf, NEVER },
	{ 0x02b7, NEVER }, { 0x20ec, NEVER },
	{ 0x02cd, BIT(STORE), STORE_LATENCY }, { 0x8203, BIT(BLOCKED_LOAD), AUXILIARY },
	{ 0x012a, LOADS_FROM(L3), OFFCORE_0 }, { 0x012b, LOADS_FROM(L3), OFFCORE_1 }, { 0 }
};

static const struct event lion_cove[] = {
	{ 0x0146, OF(IDLE_L1) }, { 0x0246, OF(IDLE_L2) }, { 0x0446, OF(IDLE_L3) },
	{ 0x0846, OF(IDLE_DRAM) }, { 0x049c, BIT(SLOT_FETCH_LATENCY), PER_CYCLE },
	{ 0x30c0, OF(FUSED_PAIR) }, { 0x0fe5, LOADS_FROM(L1) | BIT(STORE) },
	{ 0x13e7, OF(VECTOR_ADD_128) }, { 0xace7, OF(VECTOR_ADD_256) | OF(VECTOR_MULTIPLY_256) },
	{ 0x09d0, BIT(STLB_HIT) }, { 0x4224, BIT(STORE_L2_HIT) }, { 0 }
};

/* Goldmont and every later Atom core. */
static const struct event atom[] = {
	{ 0x000e, ISSUED }, { 0x00c2, UOPS },
	{ 0x7ec4, ON(CONDITIONAL) }, { 0xfec4, ON(BIT(TAKEN)) }, { 0xbfc4, ON(BIT(FAR)) },
	{ 0xf9c4, ON(CALLS) }, { 0xf7c4, ON(BIT(RETURN)) }, { 0xebc4, ON(INDIRECT) },
	{ 0x7ec5, MISSED(CONDITIONAL) }, { 0xfec5, MISSED(BIT(TAKEN)) },
	{ 0xf7c5, MISSED(BIT(RETURN)) }, { 0xebc5, MISSED(INDIRECT) },
	{ 0x20d1, FROM(OTHER_CORE) }, { 0x80d1, FROM(DRAM) }, { 0x00cd, BIT(DIVIDER_CYCLE) },
	{ 0x00c3, CLEARS }, { 0x01c3, BIT(CODE_CLEAR) }, { 0x04c3, BIT(FP_ASSIST) },
	{ 0x0280, BIT(CODE_L1_MISS) }, { 0x01e6, BIT(RESTEER) }, { 0 }
};

/* Its last level is L2. */
static const struct event goldmont[] = {
	LOADS_AT_L2, { 0x009c, FRONT_END }, { 0x01ca, BACK_END },
	{ 0x02ca, RECOVERY }, { 0x80c4, ON(NEAR_TAKEN | BIT(FAR)) },
	{ 0x01b7, FROM(DRAM), OFFCORE_0 }, { 0x02b7, FROM(DRAM), OFFCORE_1 }, { 0 }
};

static const struct event from_tremont[] = {
	{ 0x013c, CYCLES }, { 0x0071, FRONT_END }, { 0x0073, BAD_SPECULATION },
	{ 0x0673, BAD_SPECULATION }, { 0x0074, BACK_END }, { 0x0174, NEVER },
	{ 0x7271, BIT(SLOT_FETCH_LATENCY) }, { 0x8d71, BIT(SLOT_FETCH_BANDWIDTH) },
	{ 0x0473, MISPREDICT_SLOTS }, { 0x0373, BAD_SPECULATION & ~MISPREDICT_SLOTS },
	{ 0x0134, BIT(STALL_L2) }, { 0x0234, BIT(STALL_L3) }, { 0x0434, BIT(STALL_DRAM) },
	{ 0x01b7, LOADS_FROM(L3), OFFCORE_0 }, { 0x02b7, LOADS_FROM(L3), OFFCORE_1 }, { 0 }
};

static const struct event from_gracemont[] = {
	{ 0xc0c4, ON(NEAR_TAKEN) }, { 0x80c5, MISSED(NEAR_TAKEN) }, { 0x03cd, BIT(DIVIDER_CYCLE) },
	{ 0x05d0, BIT(SLOW_LOAD), LOAD_LATENCY }, { 0x06d0, BIT(STORE), STORE_LATENCY }, { 0 }
};

static const struct event skymont[] = {
	{ 0x02c2, UOPS }, { 0x019c, FRONT_END }, { 0x02a4, BACK_END },
	{ 0x1cd1, L3_HITS }, { 0x20d1, FROM(FILL_BUFFER) }, { 0x40d1, LOADS_FROM(L2) },
	{ 0x80d1, LOADS_FROM(L3) }, { 0x02d4, FROM(DRAM) }, { 0x08d4, FROM(OTHER_CORE) },
	{ 0x10c6, BIT(CODE_TLB_MISS) }, { 0x20c6, BIT(CODE_L1_MISS) },
	{ 0x0634, BIT(STALL_L3) }, { 0x7834, BIT(STALL_DRAM) }, { 0x7f34, STALLS_FROM(L2) }, { 0 }
};

/* From Cougar Cove and Darkmont on. The model does not tell forward branches from backward ones. */
static const struct event moved_branches[] = {
	{ 0x00c4, BRANCHES }, { 0x03c4, ON(BIT(TAKEN)) }, { 0x04c4, ON(BIT(NOT_TAKEN)) },
	{ 0x07c4, ON(CONDITIONAL) }, { 0x08c4, ON(BIT(RETURN)) }, { 0x10c4, ON(BIT(INDIRECT_CALL)) },
	{ 0x20c4, ON(BIT(CALL)) }, { 0x40c4, ON(BIT(INDIRECT_JUMP)) }, { 0x80c4, ON(BIT(JUMP)) },
	{ 0xfbc4, ON(NEAR_TAKEN) }, { 0xc4, .trait = NO_OTHERS },
	{ 0x00c5, MISPREDICTS }, { 0x03c5, MISSED(BIT(TAKEN)) }, { 0x04c5, MISSED(BIT(NOT_TAKEN)) },
	{ 0x07c5, MISSED(CONDITIONAL) }, { 0x08c5, MISSED(BIT(RETURN)) },
	{ 0x10c5, MISSED(BIT(INDIRECT_CALL)) }, { 0x40c5, MISSED(BIT(INDIRECT_JUMP)) },
	{ 0xfbc5, MISSED(NEAR_TAKEN) }, { 0xc5, .trait = NO_OTHERS }, { 0 }
};

#define OMR(number) \
	{ 0x0100 | (number), LOADS_FROM(L3), OFF_MODULE }, { 0x0200 | (number), LOADS_FROM(L3), OFF_MODULE }, \
	{ 0x0400 | (number), LOADS_FROM(L3), OFF_MODULE }, { 0x0800 | (number), LOADS_FROM(L3), OFF_MODULE }

/* Intel has published no events for it. These are Coyote Cove's, which Linux treats alike. */
static const struct event panther_cove[] = {
	{ 0x06d1, FROM(L1) }, { 0x08d1, FROM(FILL_BUFFER) }, { 0x10d1, LOADS_FROM(L2) },
	{ 0x20d1, FROM(L2) }, { 0xd1, .trait = NO_OTHERS }, { 0xd2, .trait = NO_OTHERS },
	{ 0xd3, .trait = NO_OTHERS }, { 0x2b, .trait = NO_OTHERS }, OMR(0x2a), OMR(0xd6), { 0 }
};

static const struct event darkmont[] = {
	{ 0x01d1, FROM(L1) }, { 0x02d1, FROM(L2) }, { 0x1cd1, L3_HITS }, { 0x40d1, LOADS_FROM(L2) },
	{ 0x80d1, LOADS_FROM(L3) }, { 0xd1, .trait = NO_OTHERS },
	{ 0x01d3, FROM(DRAM) }, { 0xffd3, FROM(DRAM) }, { 0x3834, BIT(STALL_DRAM) }, { 0 }
};

/* An earlier table overrides a later one. */
#define TABLES(name, ...) const struct event *const name[] = { __VA_ARGS__, NULL }
TABLES(p6_events, p6);
TABLES(core2_events, core2, architectural);
TABLES(nehalem_events, nehalem, architectural);
#define BIG_CORE big_core, memory, architectural
#define ATOM	 from_tremont, atom, tlbs, memory, architectural
TABLES(haswell_events, haswell, until_skylake, until_icelake, tlbs, BIG_CORE);
TABLES(skylake_events, until_skylake, until_icelake, tlbs, BIG_CORE);
TABLES(icelake_events, from_icelake, until_icelake, tlbs, BIG_CORE);
TABLES(golden_cove_events, from_golden_cove, from_icelake, BIG_CORE);
TABLES(lion_cove_events, lion_cove, from_golden_cove, from_icelake, BIG_CORE);
TABLES(goldmont_events, goldmont, atom, memory, architectural);
TABLES(tremont_events, ATOM);
TABLES(gracemont_events, from_gracemont, ATOM);
TABLES(skymont_events, skymont, from_gracemont, ATOM);
#define COUGAR_COVE moved_branches, lion_cove, from_golden_cove, from_icelake, BIG_CORE
TABLES(cougar_cove_events, COUGAR_COVE);
TABLES(panther_cove_events, panther_cove, COUGAR_COVE);
TABLES(darkmont_events, darkmont, moved_branches, skymont, from_gracemont, ATOM);

const struct constraint p6_constraints[] = {
	{ 0x10, 0x10, 0x1 }, { 0x11, 0x13, 0x2 }, { 0x14, 0x14, 0x1 }, { 0xc1, 0xc1, 0x1 }, { 0 }
};

const struct constraint core2_constraints[] = {
	{ 0x10, 0x10, 0x1 }, { 0x11, 0x13, 0x2 }, { 0x14, 0x14, 0x1 }, { 0x18, 0x18, 0x1 },
	{ 0x19, 0x19, 0x2 }, { 0xa1, 0xa1, 0x1 }, { 0xc9, 0xc9, 0x1 }, { 0xcb, 0xcb, 0x1 }, { 0 }
};

const struct constraint haswell_constraints[] = {
	{ 0x0148, 0, 0x4 }, { 0x01c0, 0, 0x2 }, { 0x08a3, 0, 0x4 }, { 0x0ca3, 0, 0x4 }, { 0 }
};

const struct constraint skylake_constraints[] = { { 0x01c0, 0, 0x2 }, { 0 } };

const struct constraint icelake_constraints[] = {
	{ 0x04a3, 0, 0xff }, { 0x10a3, 0, 0xff }, { 0x14a3, 0, 0xff }, { 0xa3, 0xa3, 0xf },
	{ 0x03, 0x0a, 0xf }, { 0x1f, 0x28, 0xf }, { 0x32, 0x32, 0xf }, { 0x48, 0x56, 0xf },
	{ 0x60, 0x8b, 0xf }, { 0xa8, 0xb0, 0xf }, { 0xb7, 0xbd, 0xf }, { 0xd0, 0xe6, 0xf },
	{ 0xef, 0xf4, 0xf }, { 0 }
};

const struct constraint golden_cove_constraints[] = {
	{ 0x2e, 0x2e, 0xff }, { 0x3c, 0x3c, 0xff }, { 0x01, 0x8f, 0xf }, { 0x01a3, 0, 0xf },
	{ 0x02a3, 0, 0xf }, { 0x08a3, 0, 0xf }, { 0x04a4, 0, 0x1 }, { 0x08a4, 0, 0x1 },
	{ 0x01cd, 0, 0xfe }, { 0x02cd, 0, 0x1 }, { 0xce, 0xce, 0x1 }, { 0xd0, 0xdf, 0xf }, { 0 }
};

const struct constraint lion_cove_constraints[] = {
	{ 0x20, 0x20, 0xf }, { 0x012a, 0, 0xf }, { 0x012b, 0, 0xf }, { 0x0148, 0, 0x4 },
	{ 0x08a3, 0, 0x4 }, { 0x0ca3, 0, 0x4 }, { 0x04a4, 0, 0x1 }, { 0x08a4, 0, 0x1 },
	{ 0x01cd, 0, 0x3fc }, { 0x02cd, 0, 0x3 }, { 0x87d0, 0, 0x3ff }, { 0xd0, 0xdf, 0xf }, { 0 }
};

const struct constraint cougar_cove_constraints[] = {
	{ 0x20, 0x20, 0xf }, { 0x0148, 0, 0x4 }, { 0x0175, 0, 0x4 }, { 0x04a4, 0, 0x1 },
	{ 0x08a4, 0, 0x1 }, { 0x10a4, 0, 0x8 }, { 0x01b1, 0, 0x8 }, { 0x01cd, 0, 0x3fc },
	{ 0x02cd, 0, 0x3 }, { 0x87d0, 0, 0x3ff }, { 0xd0, 0xdf, 0xf }, { 0 }
};

const struct constraint panther_cove_constraints[] = {
	{ 0x20, 0x20, 0xf }, { 0x0446, 0, 0xf }, { 0x0846, 0, 0xf }, { 0x0148, 0, 0xf },
	{ 0x79, 0x79, 0xf }, { 0x04a4, 0, 0x1 }, { 0x08a4, 0, 0x1 }, { 0x01b1, 0, 0x8 },
	{ 0x01cd, 0, 0xfc }, { 0x02cd, 0, 0x3 }, { 0xd0, 0xd1, 0xf }, { 0xd4, 0xd4, 0xf },
	{ 0xd6, 0xd6, 0xf }, { 0 }
};

const struct constraint gracemont_constraints[] = { { 0x05d0, 0, 0x3 }, { 0 } };
/* clang-format on */

static const struct event *find_exactly(const struct event *const *tables, u16 code)
{
	for (; *tables; tables++)
		for (const struct event *event = *tables; event->code; event++)
			if (event->code == (event->trait == NO_OTHERS ? (u8)code : code))
				return event->trait == NO_OTHERS ? NULL : event;
	return NULL;
}

/* A umask that no table lists is the union of its bits, if each of those is listed. */
bool event_find(const struct event *const *tables, u16 code, struct event *found)
{
	const struct event *event = find_exactly(tables, code);

	*found = event ? *event : (struct event){ .code = code };
	if (event)
		return true;
	for_each_bit(bit, code & 0xff00) {
		event = find_exactly(tables, BIT(bit) | (code & 0xff));
		if (!event || event->trait != PLAIN) {
			found->signals = NEVER;
			return false;
		}
		found->signals |= event->signals;
	}
	return code > 0xff;
}

u64 event_counters(const struct constraint *constraints, u16 code)
{
	u8 number = code;

	for (const struct constraint *row = constraints; row && row->first; row++)
		if (row->last ? number >= row->first && number <= row->last : code == row->first)
			return row->counters;
	return ~0ULL;
}
