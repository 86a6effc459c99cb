// SPDX-License-Identifier: GPL-2.0
/* Top-down level 1 and load sourcing on Intel's Atom cores, from Tremont on. */
#include "models/tables/topdown.h"

#define SLOT_EVENT(name, perf, code)                                                   \
	{                                                                              \
		"TOPDOWN_" #name ".ALL", code, "topdown_" #name ".all_p topdown-" perf \
	}
#define RETIRING_EVENT(code)	    SLOT_EVENT(RETIRING, "retiring", code)
#define FRONTEND_EVENT(code)	    SLOT_EVENT(FE_BOUND, "fe-bound", code)
#define BACKEND_EVENT(code)	    SLOT_EVENT(BE_BOUND, "be-bound", code)
#define BAD_SPECULATION_EVENT(code) SLOT_EVENT(BAD_SPECULATION, "bad-spec", code)

#define COUNTED_SLOTS(width)                                                 \
	SLOTS(#width " * cycles"), RETIRING("TOPDOWN_RETIRING.ALL / slots"), \
		FRONTEND("TOPDOWN_FE_BOUND.ALL / slots"), BACKEND("TOPDOWN_BE_BOUND.ALL / slots")
#define COUNTED_BAD_SPECULATION BAD_SPECULATION("TOPDOWN_BAD_SPECULATION.ALL / slots")

static const struct model_event tremont_load_events[] = {
	{ "MEM_LOAD_UOPS_RETIRED.L1_HIT", SELECT(0xd1, 0x01), NULL },
	{ "MEM_LOAD_UOPS_RETIRED.L2_HIT", SELECT(0xd1, 0x02), NULL },
	{ "MEM_LOAD_UOPS_RETIRED.L3_HIT", SELECT(0xd1, 0x04), NULL },
	{ "MEM_LOAD_UOPS_RETIRED.DRAM_HIT", SELECT(0xd1, 0x80), NULL },
	{ "MEM_BOUND_STALLS.LOAD_L2_HIT", SELECT(0x34, 0x01), NULL },
	{ "MEM_BOUND_STALLS.LOAD_LLC_HIT", SELECT(0x34, 0x02), NULL },
	{ "MEM_BOUND_STALLS.LOAD_DRAM_HIT", SELECT(0x34, 0x04), NULL },
	{},
};

static const struct metric tremont_misses[] = {
	STEP("l2_misses", "MEM_LOAD_UOPS_RETIRED.L3_HIT + MEM_LOAD_UOPS_RETIRED.DRAM_HIT", "", 0),
	MPKI(1, "(MEM_LOAD_UOPS_RETIRED.L2_HIT + l2_misses)"),
	MPKI(2, "l2_misses"),
	{},
};

static const struct metric sourcing[] = {
	STEP("loads", "MEM_LOAD_UOPS_RETIRED.L1_HIT + MEM_LOAD_UOPS_RETIRED.L2_HIT + l2_misses",
	     "retired loads with a known source", 0),
	LOADS("loads_l1", "MEM_LOAD_UOPS_RETIRED.L1_HIT / loads", "L1"),
	LOADS("loads_l2", "MEM_LOAD_UOPS_RETIRED.L2_HIT / loads", "L2"),
	LOADS("loads_l3", "MEM_LOAD_UOPS_RETIRED.L3_HIT / loads", "L3"),
	LOADS("loads_memory", "clamp(l2_misses - MEM_LOAD_UOPS_RETIRED.L3_HIT) / loads", "memory"),
	{},
};

static const struct metric stalls[] = {
	BOUND("l2_bound", "MEM_BOUND_STALLS.LOAD_L2_HIT / cycles", "L2"),
	BOUND("l3_bound", "MEM_BOUND_STALLS.LOAD_LLC_HIT / cycles", "L3"),
	BOUND("memory_bound", "MEM_BOUND_STALLS.LOAD_DRAM_HIT / cycles", "memory"),
	{},
};

#define LOAD_SECTIONS(misses, sourcing)                                 \
	{ "Misses", TOPIC_MISSES, misses },                             \
	{                                                               \
		"Where the loads were served", TOPIC_SOURCING, sourcing \
	}

static const struct model_event tremont_events[] = {
	RETIRING_EVENT(SELECT(0xc2, 0)),
	FRONTEND_EVENT(SELECT(0x71, 0)),
	BACKEND_EVENT(SELECT(0x74, 0)),
	BAD_SPECULATION_EVENT(SELECT(0x73, 0x06)),
	{},
};

static const struct metric tremont_slots[] = { COUNTED_SLOTS(4), COUNTED_BAD_SPECULATION, {} };

const struct model model_tremont = {
	.name = "tremont",
	.title = "Intel Tremont",
	.aliases = "elkhartlake jasperlake snowridge",
	.cpus = "86 96 9c",
	.base = &model_topdown,
	.is_e_core = true,
	.events = { tremont_events, tremont_load_events },
	.sections = { TOPDOWN_SECTIONS(tremont_slots),
		      LOAD_SECTIONS(tremont_misses, sourcing),
		      { "Load stalls", TOPIC_SOURCING, stalls } },
};

static const struct model_event gracemont_events[] = {
	RETIRING_EVENT(SELECT(0xc2, 0)),
	FRONTEND_EVENT(SELECT(0x71, 0)),
	BACKEND_EVENT(SELECT(0x74, 0)),
	BAD_SPECULATION_EVENT(0),
	{},
};

static const struct metric gracemont_slots[] = { COUNTED_SLOTS(5),
						 BAD_SPECULATION_IS_THE_REST,
						 {} };

const struct model model_gracemont = {
	.name = "gracemont",
	.title = "The E-cores of Intel Alder and Raptor Lake",
	.cpus = "be",
	.base = &model_topdown,
	.is_e_core = true,
	.events = { gracemont_events, tremont_load_events },
	.sections = { TOPDOWN_SECTIONS(gracemont_slots),
		      LOAD_SECTIONS(tremont_misses, sourcing),
		      { "Load stalls", TOPIC_SOURCING, stalls } },
};

static const struct model_event crestmont_load_events[] = {
	{ "MEM_LOAD_UOPS_RETIRED.L1_HIT", SELECT(0xd1, 0x01), NULL },
	{ "MEM_LOAD_UOPS_RETIRED.L2_HIT", SELECT(0xd1, 0x02), NULL },
	{ "MEM_LOAD_UOPS_RETIRED.L2_MISS", SELECT(0xd1, 0x80), NULL },
	{},
};

static const struct metric crestmont_misses[] = {
	STEP("l2_misses", "MEM_LOAD_UOPS_RETIRED.L2_MISS", "", 0),
	MPKI(1, "(MEM_LOAD_UOPS_RETIRED.L2_HIT + l2_misses)"),
	MPKI(2, "l2_misses"),
	{},
};

static const struct model_event crestmont_events[] = {
	RETIRING_EVENT(SELECT(0x72, 0)),
	FRONTEND_EVENT(SELECT(0x71, 0)),
	BACKEND_EVENT(SELECT(0x74, 0)),
	BAD_SPECULATION_EVENT(SELECT(0x73, 0)),
	{ "MEM_LOAD_UOPS_RETIRED.L3_HIT", SELECT(0xd1, 0x1c), NULL },
	{ "MEM_BOUND_STALLS.LOAD_L2_HIT", SELECT(0x34, 0x01), "mem_bound_stalls_load.l2_hit" },
	{ "MEM_BOUND_STALLS.LOAD_LLC_HIT", SELECT(0x34, 0x06), "mem_bound_stalls_load.llc_hit" },
	{ "MEM_BOUND_STALLS.LOAD_DRAM_HIT", SELECT(0x34, 0x78), "mem_bound_stalls_load.llc_miss" },
	{},
};

static const struct metric crestmont_slots[] = { COUNTED_SLOTS(6), COUNTED_BAD_SPECULATION, {} };

const struct model model_crestmont = {
	.name = "crestmont",
	.title = "Intel Sierra Forest, and the E-cores of Meteor Lake",
	.aliases = "sierraforest",
	.cpus = "af b6",
	.base = &model_topdown,
	.is_e_core = true,
	.events = { crestmont_events, crestmont_load_events },
	.sections = { TOPDOWN_SECTIONS(crestmont_slots),
		      LOAD_SECTIONS(crestmont_misses, sourcing),
		      { "Load stalls", TOPIC_SOURCING, stalls } },
};

static const struct model_event skymont_events[] = {
	RETIRING_EVENT(SELECT(0xc2, 0x02)),
	FRONTEND_EVENT(SELECT(0x9c, 0x01)),
	BACKEND_EVENT(SELECT(0xa4, 0x02)),
	BAD_SPECULATION_EVENT(SELECT(0x73, 0)),
	{},
};

static const struct metric skymont_slots[] = { COUNTED_SLOTS(8), COUNTED_BAD_SPECULATION, {} };

static const struct metric skymont_sourcing[] = {
	STEP("loads", "MEM_LOAD_UOPS_RETIRED.L1_HIT + MEM_LOAD_UOPS_RETIRED.L2_HIT + l2_misses",
	     "retired loads with a known source", 0),
	LOADS("loads_l1", "MEM_LOAD_UOPS_RETIRED.L1_HIT / loads", "L1"),
	LOADS("loads_l2", "MEM_LOAD_UOPS_RETIRED.L2_HIT / loads", "L2"),
	LOADS("loads_beyond_l2", "l2_misses / loads", "L3 or memory"),
	{},
};

const struct model model_skymont = {
	.name = "skymont",
	.title = "The E-cores of Intel Lunar and Arrow Lake",
	.base = &model_topdown,
	.is_e_core = true,
	.events = { skymont_events, crestmont_load_events },
	.sections = { TOPDOWN_SECTIONS(skymont_slots),
		      LOAD_SECTIONS(crestmont_misses, skymont_sourcing) },
};
