// SPDX-License-Identifier: GPL-2.0
/*
 * UltraSPARC T1. Each cycle a core issues for one of its four threads, so the other three may
 * stall for free: stalls cost throughput only once they exceed that budget.
 */
#include "models/tables/tables.h"

static const struct model_event events[] = {
	{ "Instr_cnt", 0, "inst_cnt" }, { "SB_full", 0, NULL },
	{ "FP_instr_cnt", 0, NULL },	{ "IC_miss", 0, NULL },
	{ "DC_miss", 0, NULL },		{ "ITLB_miss", 0, NULL },
	{ "DTLB_miss", 0, NULL },	{ "L2_imiss", 0, NULL },
	{ "L2_dmiss_ld", 0, NULL },	{},
};

static const struct metric issue[] = {
	CONSTANT("cores", 8, "", 0),
	CONSTANT("threads", 4, "of a core", 0),
	STEP("mhz", "MHZ", "the clock", 0),
	CONSTANT("mhz", 1200, "the clock, unless --clock gives another", 0),
	RATIO("cpi", "cycles / Instr_cnt", "cycles per instruction of a thread", 0),
	COUNT("issue_budget", "cores * mhz * 1e6 * T",
	      "instructions that could issue (8 cores at 1.2 GHz, unless --set cores or --clock)",
	      0),
	FRACTION("issue_use", "Instr_cnt / issue_budget", "of that budget", METRIC_KEY),
	{},
};

#define COST(name, event, each, about)                      \
	CONSTANT(name "_cost", each, "cycles, roughly", 0), \
		COUNT(name "_cycles", name "_cost * " #event, about, METRIC_PART)

static const struct metric costs[] = {
	COST("sb_full", SB_full, 1, "store buffer full"),
	COST("fp_instr", FP_instr_cnt, 30, "floating point"),
	COST("ic_miss", IC_miss, 20, "instruction cache misses"),
	COST("dc_miss", DC_miss, 20, "data cache misses"),
	COST("itlb_miss", ITLB_miss, 100, "instruction TLB misses"),
	COST("dtlb_miss", DTLB_miss, 100, "data TLB misses"),
	COST("l2_imiss", L2_imiss, 100, "fetches that missed L2"),
	COST("l2_dmiss", L2_dmiss_ld, 100, "loads that missed L2"),
	{},
};

static const struct metric budget[] = {
	COUNT("stall_cycles",
	      "sb_full_cycles + fp_instr_cycles + ic_miss_cycles + dc_miss_cycles + "
	      "itlb_miss_cycles + dtlb_miss_cycles + l2_imiss_cycles + l2_dmiss_cycles",
	      "all eight events", 0),
	COUNT("stall_budget", "(threads - 1) * issue_budget", "cycles that threads wait anyway", 0),
	FRACTION("stall_use", "stall_cycles / stall_budget", "of that budget", 0),
	FRACTION("stall_use_counted",
		 "some(sb_full_cycles, fp_instr_cycles, ic_miss_cycles, dc_miss_cycles, "
		 "itlb_miss_cycles, dtlb_miss_cycles, l2_imiss_cycles, l2_dmiss_cycles) / "
		 "stall_budget",
		 "at least: by the events that were counted", METRIC_KEY),
	VERDICT("stalls_cost_throughput", "stall_use <= 1", "no"),
	VERDICT("stalls_cost_throughput", "stall_use_counted > 1", "yes"),
	{},
};

const struct model model_t1 = {
	.name = "t1",
	.title = "UltraSPARC T1 issue and stall budgets",
	.aliases = "ultrasparc-t1 niagara",
	.events = { events },
	.sections = { { "Issue budget", TOPIC_SPEED, issue },
		      { "Where the stall cycles went", TOPIC_MISSES, costs },
		      { "Stall budget", TOPIC_OTHER, budget } },
};
