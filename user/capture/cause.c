// SPDX-License-Identifier: GPL-2.0
#include "capture/cause.h"

#include <stddef.h>

#include "capture/roles.h"

#define ROLES(role) role, ROLE_COUNTED(role)

/* clang-format off */
const struct cause_info cause_table[] = {
	[CAUSE_MISPREDICT] = {
		.name = "mispredict", .label = "mispredict", .colour = "#9468d8",
		.cure = "Sort or group the data by the condition, or do without the branch.",
		.saving = { 0.7, 1.25 }, .events = "mispredicts",
		.event = { "mispredict", NULL, 0.025, { "br_misp_retired.all_branches", "ex_ret_brn_misp" } },
		.cost = { 6, 18, 45 },
	},
	[CAUSE_L2] = {
		.name = "l2", .label = "L2", .colour = "#26a37f",
		.cure = "Shrink or block the data that the loop reuses, so that it fits in L1.",
		.saving = { 0.5, 0.9 }, .events = "L2 hits",
		.event = { ROLES("l2-hit"), 0.035,
			   { "mem_load_retired.l2_hit", "mem_load_retired.l2_hit_local",
			     "mem_load_uops_retired.l2_hit", "ls_dmnd_fills_from_sys.local_l2" } },
		.stalls = { ROLES("l1-miss-stalls"), 5, { "cycle_activity.stalls_l1d_miss" } },
		.cost = { 2, 10, 40 }, .memory_level = true,
	},
	[CAUSE_L3] = {
		.name = "l3", .label = "L3", .colour = "#e08a1e",
		.cure = "Pack or block the data to fit in L2, read it in order, or prefetch it.",
		.saving = { 0.7, 1.1 }, .events = "L3 hits",
		.event = { ROLES("l3-hit"), 0.017,
			   { "mem_load_retired.l3_hit", "mem_load_l2_miss_retired.l3_hit_same_cbb",
			     "mem_load_uops_retired.l3_hit", "ls_dmnd_fills_from_sys.local_ccx" } },
		.stalls = { ROLES("l2-miss-stalls"), 4, { "cycle_activity.stalls_l2_miss" } },
		.cost = { 12, 45, 160 }, .memory_level = true,
	},
	[CAUSE_DRAM] = {
		.name = "dram", .label = "DRAM", .colour = "#dc4b5c",
		.cure = "Make the data smaller, read it in order, or prefetch it well ahead.",
		.saving = { 0.75, 1 }, .events = "L3 misses",
		.event = { ROLES("l3-miss"), 0.01,
			   { "mem_load_retired.l3_miss", "mem_load_l2_miss_retired.l3_miss",
			     "mem_load_uops_retired.dram_hit", "mem_load_uops_l3_miss_retired.all",
			     "ls_dmnd_fills_from_sys.dram_io_all", "cache-misses" } },
		.stalls = { ROLES("l3-miss-stalls"), 3,
			    { "cycle_activity.stalls_l3_miss", "memory_stalls.mem" } },
		.cost = { 60, 250, 1500 }, .memory_level = true,
	},
	[CAUSE_TLB] = {
		.name = "tlb", .label = "TLB", .colour = "#b5651d",
		.cure = "Touch fewer pages: pack the data, or put it on huge pages.",
		.saving = { 0.75, 1.2 }, .events = "page walks",
		.event = { "tlb-miss", NULL, 0.017,
			   { "mem_inst_retired.stlb_miss_loads", "mem_uops_retired.stlb_miss_loads",
			     "mem_uops_retired.dtlb_miss_loads", "ls_l1_d_tlb_miss.all_l2_miss" } },
		.stores = { "tlb-miss-store", NULL, 0.017,
			    { "mem_inst_retired.stlb_miss_stores", "mem_uops_retired.stlb_miss_stores",
			      "mem_uops_retired.dtlb_miss_stores" } },
		.cost = { 15, 25, 600 },
	},
	[CAUSE_SHARING] = {
		.name = "sharing", .label = "sharing", .colour = "#d65db1",
		.cure = "Give each thread's data its own cache line, or write it less often.",
		.saving = { 0.8, 1.2 }, .events = "loads of a modified line",
		.event = { "hitm", NULL, 0.01,
			   { "mem_load_l3_hit_retired.xsnp_hitm", "mem_load_uops_retired.hitm",
			     "mem_load_uops_misc_retired.l3_hit_snoop_hitm" } },
		.cost = { 50, 120, 600 },
	},
	[CAUSE_LOCK] = {
		.name = "lock", .label = "lock", .colour = "#a8467a",
		.cure = "Count in each thread and merge later, or lock once for many items.",
		.saving = { 0.7, 1.1 }, .events = "locked loads",
		.event = { "lock", NULL, 0.017,
			   { "mem_inst_retired.lock_loads", "mem_uops_retired.lock_loads" } },
		.cost = { 10, 20, 25 },
	},
	[CAUSE_SPLIT] = {
		.name = "split", .label = "split", .colour = "#7f9c2b",
		.cure = "Align the data so that no access crosses a 64-byte line.",
		.saving = { 0.45, 0.95 }, .events = "split accesses",
		.event = { "split", NULL, 0.035,
			   { "mem_inst_retired.split_loads", "mem_uops_retired.split_loads",
			     "ls_misal_loads.ma64" } },
		.stores = { "split-store", NULL, 0.035,
			    { "mem_inst_retired.split_stores", "mem_uops_retired.split_stores" } },
		.cost = { 1, 3, 30 },
	},
	[CAUSE_STORE_FORWARD] = {
		.name = "store_forward", .label = "store forwarding", .colour = "#2aa1b3",
		.cure = "Load as narrowly as you stored, or build the value in a register.",
		.saving = { 0.75, 1.05 }, .events = "blocked loads",
		.event = { "store-forward", NULL, 0.035,
			   { "ld_blocks.store_forward", "ls_bad_status2.stli_other" }, .skids = true },
		.cost = { 8, 13, 25 },
	},
	[CAUSE_DIVIDE] = {
		.name = "divide", .label = "divide", .colour = "#c9a227",
		.cure = "Use a constant or a power of two, a reciprocal, or a narrower type.",
		.saving = { 0.55, 1 },
		.cost = { 4, 15, 95 },
	},
	[CAUSE_CHAIN] = {
		.name = "chain", .label = "chain", .colour = "#4a6fd0",
		.cure = "Keep the value in a register, or run several independent chains.",
		.saving = { 0.45, 0.85 },
	},
	[CAUSE_FRONTEND] = {
		.name = "frontend", .label = "front end", .colour = "#5d8a66",
		.cure = "Shrink the hot code or lay it out together: less inlining, PGO, BOLT.",
		.saving = { 0.35, 0.75 }, .events = "late fetches",
		.event = { "l1i-miss", NULL, 0.035,
			   { "frontend_retired.l1i_miss", "frontend_retired.icache", "icache.misses",
			     "ic_tag_hit_miss.instruction_cache_miss" } },
		.cost = { 2, 8, 400 },
	},
	[CAUSE_ASSIST] = {
		.name = "assist", .label = "assist", .colour = "#e0673a",
		.cure = "Flush denormals to zero (FTZ and DAZ), or scale the values.",
		.saving = { 0.85, 1.05 }, .events = "floating-point assists",
		.event = { "fp-assist", NULL, 0.01,
			   { "assists.fp", "fp_assist.any", "machine_clears.fp_assist" }, .skids = true },
		.cost = { 100, 160, 300 },
	},
	[CAUSE_CLEAR] = {
		.name = "clear", .label = "clear", .colour = "#7a52a3",
		.cure = "Keep written data out of code pages and of lines that others read.",
		.saving = { 0.8, 1.05 }, .events = "machine clears",
		/* Gracemont cannot count all kinds at once. */
		.event = { "clear", NULL, 0.01,
			   { "machine_clears.count", "machine_clears.any",
			     "machine_clears.memory_ordering", "resyncs_or_nc_redirects",
			     "bp_redirects.resync" }, .skids = true },
		.cost = { 20, 40, 1000 },
	},
	[CAUSE_THROUGHPUT] = {
		.name = "throughput", .label = "throughput", .colour = "#5f7f9e",
		.cure = "Run fewer instructions: optimise, vectorise, or hoist work from loops.",
		.saving = { 0, 0.8 },
	},
	[CAUSE_MEMORY] = {
		.name = "memory", .label = "memory", .colour = "#c77c5a",
		.cure = "Make the data smaller, read it in order, or prefetch it.",
		.saving = { 0.2, 1 }, .events = "loads of a line on its way",
		/* They wait too, but no level of memory counts them. */
		.event = { "fill-buffer-hit", NULL, 0.035,
			   { "mem_load_retired.fb_hit", "mem_load_uops_retired.wcb_hit" } },
		.cost = { 2, 40, 1500 },
	},
	[CAUSE_BASELINE] = {
		.name = "baseline", .label = "baseline", .colour = "#6f93c4",
	},
	[CAUSE_UNEXPLAINED] = {
		.label = "unexplained", .colour = "#8b909a",
	},
};

const struct cause_event clue_events[] = {
	[CLUE_TLB_HITS] = { "tlb-hit", NULL, 0.07,
			    { "mem_inst_retired.stlb_hit_loads", "dtlb_load_misses.stlb_hit" } },
	[CLUE_STORE_HITS] = { "l2-hit-store", NULL, 0.07, { "l2_rqsts.rfo_hit" } },
	[CLUE_STORE_MISSES] = { "l2-miss-store", NULL, 0.07, { "l2_rqsts.rfo_miss" } },
	[CLUE_PREFETCH_HITS] = { "l2-hit-prefetch", NULL, 0.07, { "l2_rqsts.swpf_hit" } },
	[CLUE_FAR_LINES] = { "l2-miss-line", NULL, 0.07, { "longest_lat_cache.reference" } },
	[CLUE_DRAM_LINES] = { "l3-miss-line", NULL, 0.07, { "longest_lat_cache.miss" } },
	[CLUE_DECODED] = { "uop-cache-miss", NULL, 0.07, { "frontend_retired.any_dsb_miss" } },
	[CLUE_RESTEERS] = { "resteer", NULL, 0.035, { "baclears.any" } },
	[CLUE_STORE_STALLS] = { "store-stalls", NULL, 3, { "exe_activity.bound_on_stores" } },
};
/* clang-format on */
