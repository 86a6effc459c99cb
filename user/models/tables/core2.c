// SPDX-License-Identifier: GPL-2.0
/* Core 2 cycle accounting: each cycle retires work, does work that is thrown away, or stalls. */
#include "models/tables/tables.h"

static const struct model_event events[] = {
	{ "RS_UOPS_DISPATCHED", SELECT(0xa0, 0), NULL },
	{ "RS_UOPS_DISPATCHED.CYCLES_ANY", SELECT(0xa0, 0) | CMASK(1),
	  "rs_uops_dispatched_cycles_any" },
	{ "RS_UOPS_DISPATCHED.CYCLES_NONE", SELECT(0xa0, 0) | CMASK(1) | INVERT,
	  "rs_uops_dispatched_none" },
	{ "UOPS_RETIRED.ANY", SELECT(0xc2, 0x0f), NULL },
	{ "UOPS_RETIRED.FUSED", SELECT(0xc2, 0x07), NULL },
	{ "UOPS_RETIRED.MACRO_FUSION", SELECT(0xc2, 0x04), NULL },
	{ "UOPS_RETIRED.LD_IND_BR", 0, "r1c2" },
	{ "UOPS_RETIRED.STD_STA", 0, "r2c2" },
	{ "MEM_LOAD_RETIRED.L1D_LINE_MISS", SELECT(0xcb, 0x02), "mem_load_retired.l1_line_miss" },
	{ "MEM_LOAD_RETIRED.L2_LINE_MISS", SELECT(0xcb, 0x08), NULL },
	{ "MEM_LOAD_RETIRED.DTLB_MISS", SELECT(0xcb, 0x10), NULL },
	{ "DTLB_MISSES.ANY", 0, "r108" },
	{ "RESOURCE_STALLS.BR_MISS_CLEAR", SELECT(0xdc, 0x10), NULL },
	{ "RESOURCE_STALLS.FPCW", SELECT(0xdc, 0x08), NULL },
	{ "BR_INST_RETIRED.ANY", SELECT(0xc4, 0), NULL },
	{ "BR_INST_RETIRED.MISPRED", SELECT(0xc5, 0), "br_inst_retired_mispred" },
	{ "RAT_STALLS.ANY", SELECT(0xd2, 0x0f), NULL },
	{ "IDLE_DURING_DIV", SELECT(0x18, 0), NULL },
	{ "DELAYED_BYPASS.FP", SELECT(0x19, 0), NULL },
	{ "DELAYED_BYPASS.SIMD", SELECT(0x19, 0x01), NULL },
	{ "DELAYED_BYPASS.LOAD", SELECT(0x19, 0x02), NULL },
	{ "ILD_STALL", SELECT(0x87, 0), "ild_stalls" },
	{ "BACLEARS", SELECT(0xe6, 0), NULL },
	{},
};

static const struct metric cycles[] = {
	STEP("dispatching", "RS_UOPS_DISPATCHED.CYCLES_ANY", "cycles that dispatch a uop", 0),
	STEP("dispatching", "cycles - RS_UOPS_DISPATCHED.CYCLES_NONE", "cycles that dispatch a uop",
	     0),
	COUNT("non_retired_uops",
	      "RS_UOPS_DISPATCHED - (UOPS_RETIRED.ANY + UOPS_RETIRED.FUSED - "
	      "UOPS_RETIRED.MACRO_FUSION)",
	      "dispatched and thrown away", 0),
	COUNT("non_retired_uops",
	      "RS_UOPS_DISPATCHED - (UOPS_RETIRED.ANY + UOPS_RETIRED.LD_IND_BR + "
	      "UOPS_RETIRED.STD_STA)",
	      "dispatched and thrown away", 0),
	RATIO("dispatch_rate", "RS_UOPS_DISPATCHED / dispatching", "uops in a dispatching cycle",
	      METRIC_UNCONFIRMED),
	COUNT("non_retired_cycles", "clamp(non_retired_uops) / dispatch_rate", "", 0),
	COUNT("retiring_cycles", "dispatching - non_retired_cycles", "", 0),
	COUNT("stalled_cycles", "RS_UOPS_DISPATCHED.CYCLES_NONE", "", 0),
	COUNT("stalled_cycles", "cycles - dispatching", "", 0),
	FRACTION("retiring", "retiring_cycles / cycles", "work that was kept", KEY_PART),
	FRACTION("non_retired", "non_retired_cycles / cycles", "work on a wrong path", KEY_PART),
	FRACTION("stalled", "stalled_cycles / cycles", "nothing dispatched", KEY_PART),
	{},
};

static const struct metric stalls[] = {
	CONSTANT("l2_hit_penalty", 12, "cycles", METRIC_UNCONFIRMED),
	CONSTANT("l2_miss_penalty", 165, "cycles on a desktop; about 300 on a server",
		 METRIC_UNCONFIRMED),
	CONSTANT("dtlb_penalty", 10, "cycles", 0),
	CONSTANT("prefix_penalty", 6, "cycles", 0),
	CONSTANT("baclear_penalty", 7, "cycles", 0),
	COUNT("l2_hit_stalls",
	      "l2_hit_penalty * clamp(MEM_LOAD_RETIRED.L1D_LINE_MISS - "
	      "MEM_LOAD_RETIRED.L2_LINE_MISS)",
	      "loads that missed L1 and hit L2", METRIC_PART),
	COUNT("l2_miss_stalls", "l2_miss_penalty * MEM_LOAD_RETIRED.L2_LINE_MISS",
	      "loads that missed L2", METRIC_PART),
	COUNT("dtlb_stalls", "dtlb_penalty * MEM_LOAD_RETIRED.DTLB_MISS", "data TLB misses",
	      METRIC_PART),
	COUNT("dtlb_stalls", "dtlb_penalty * DTLB_MISSES.ANY", "data TLB misses", METRIC_PART),
	COUNT("mispredict_stalls", "RESOURCE_STALLS.BR_MISS_CLEAR",
	      "clearing up after a mispredict", METRIC_PART),
	COUNT("fpcw_stalls", "RESOURCE_STALLS.FPCW", "writes of the FP control word", METRIC_PART),
	COUNT("rename_stalls", "RAT_STALLS.ANY", "partial registers, flags, read ports",
	      METRIC_PART),
	COUNT("divide_stalls", "IDLE_DURING_DIV", "waiting for the divider", METRIC_PART),
	COUNT("bypass_stalls", "some(DELAYED_BYPASS.FP, DELAYED_BYPASS.SIMD, DELAYED_BYPASS.LOAD)",
	      "results passed between domains", METRIC_PART),
	COUNT("prefix_stalls", "prefix_penalty * ILD_STALL", "length-changing prefixes",
	      METRIC_PART),
	COUNT("baclear_stalls", "baclear_penalty * BACLEARS", "front end resteered", METRIC_PART),
	COUNT("unexplained_stalls",
	      "stalled_cycles - some(0, l2_hit_stalls, l2_miss_stalls, dtlb_stalls, "
	      "mispredict_stalls, fpcw_stalls, rename_stalls, divide_stalls, bypass_stalls, "
	      "prefix_stalls, baclear_stalls)",
	      "the rest; negative where penalties overlap", METRIC_PART),
	{},
};

static const struct metric misses[] = {
	FRACTION("mispredict_ratio", "BR_INST_RETIRED.MISPRED / BR_INST_RETIRED.ANY", "of branches",
		 0),
	RATIO("l1_mpki", "1000 * MEM_LOAD_RETIRED.L1D_LINE_MISS / instructions",
	      "L1 misses in 1,000 instructions", 0),
	RATIO("l2_mpki", "1000 * MEM_LOAD_RETIRED.L2_LINE_MISS / instructions",
	      "L2 misses in 1,000 instructions", 0),
	{},
};

const struct model model_core2 = {
	.name = "core2",
	.title = "Intel Core 2 cycle accounting",
	.cpus = "0f 16 17 1d",
	.events = { events },
	.sections = { { "Speed", TOPIC_SPEED, speed_metrics },
		      { "Where the cycles went", TOPIC_OTHER, cycles },
		      { "Stalled cycles, as count times penalty", TOPIC_SOURCING, stalls },
		      { "Misses", TOPIC_MISSES, misses } },
};
