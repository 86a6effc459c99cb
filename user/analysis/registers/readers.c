// SPDX-License-Identifier: GPL-2.0
/* Fields whose value says more than its number. */
#include <inttypes.h>

#include "analysis/registers/layout.h"

#define COUNTER_WIDTH 48

#define CHOOSE(names, index) ((index) < G_N_ELEMENTS(names) ? g_strdup((names)[index]) : NULL)

char *read_event(uint64_t field, uint64_t whole)
{
	static const char everywhere[] = "architectural", big[] = "Skylake and later big cores";
	static const struct {
		uint16_t code;
		const char *name, *where;
	} events[] = {
		{ 0x003c, "core cycles", everywhere },
		{ 0x013c, "reference cycles", everywhere },
		{ 0x00c0, "instructions retired", everywhere },
		{ 0x00c4, "branches retired", everywhere },
		{ 0x00c5, "mispredicted branches retired", everywhere },
		{ 0x4f2e, "last-level cache references", everywhere },
		{ 0x412e, "last-level cache misses", everywhere },
		{ 0x01a4, "top-down slots", everywhere },
		{ 0x20c4, "BR_INST_RETIRED.NEAR_TAKEN", big },
		{ 0x81d0, "MEM_INST_RETIRED.ALL_LOADS", big },
		{ 0x82d0, "MEM_INST_RETIRED.ALL_STORES", big },
		{ 0x01d1, "MEM_LOAD_RETIRED.L1_HIT", big },
		{ 0x02d1, "MEM_LOAD_RETIRED.L2_HIT", big },
		{ 0x04d1, "MEM_LOAD_RETIRED.L3_HIT", big },
		{ 0x08d1, "MEM_LOAD_RETIRED.L1_MISS", big },
		{ 0x10d1, "MEM_LOAD_RETIRED.L2_MISS", big },
		{ 0x20d1, "MEM_LOAD_RETIRED.L3_MISS", big },
		{ 0x40d1, "MEM_LOAD_RETIRED.FB_HIT", big },
		{ 0x01cd, "MEM_TRANS_RETIRED.LOAD_LATENCY", big },
		{ 0x01c6, "FRONTEND_RETIRED", big },
		{ 0x04a3, "CYCLE_ACTIVITY.STALLS_TOTAL if CMASK is 4", big },
		{ 0x05a3, "CYCLE_ACTIVITY.STALLS_L2_MISS if CMASK is 5", big },
		{ 0x06a3, "CYCLE_ACTIVITY.STALLS_L3_MISS if CMASK is 6", big },
		{ 0x0ca3, "CYCLE_ACTIVITY.STALLS_L1D_MISS if CMASK is 12", big },
		{ 0x019c, "IDQ_UOPS_NOT_DELIVERED.CORE", big },
		{ 0x02c2, "UOPS_RETIRED.SLOTS", big },
	};
	uint16_t code = whole;

	for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
		if (events[i].code == code)
			return g_strdup_printf("with UMASK: %s (%s)", events[i].name,
					       events[i].where);
	return field ? g_strdup_printf("with UMASK: this model's event r%04x", code) : NULL;
}

static char *overflow_after(uint64_t events)
{
	return g_strdup_printf("overflows after %" PRIu64 " more events", events);
}

char *read_count(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	if (field >> (COUNTER_WIDTH - 1))
		return overflow_after((1ULL << COUNTER_WIDTH) - field);
	return g_strdup_printf("%" PRIu64 " events", field);
}

char *read_narrow_count(uint64_t field, uint64_t whole)
{
	if (field >> 31 == 1)
		return g_strdup_printf("%" PRIu64
				       " events if read; if written, overflows after %" PRIu64,
				       field, ((uint64_t)1 << 32) - field);
	return read_count(field, whole);
}

char *read_metric(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	return g_strdup_printf("%.1f%% of the slots", 100.0 * field / UINT8_MAX);
}

char *read_lbr_format(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	static const char *const formats[] = {
		"32-bit addresses",
		"64-bit linear addresses, no flags",
		"64-bit effective addresses, no flags",
		"mispredict flag in FROM",
		"mispredict and TSX flags in FROM",
		"timed: cycles and flags in LBR_INFO",
		"timed: mispredict flag in FROM, cycles in TO",
		"timed: cycles and mispredict flag in LBR_INFO",
		[0x3f] = "architectural LBR",
	};

	return CHOOSE(formats, field);
}

char *read_pebs_format(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	static const char *const formats[] = {
		"144-byte records: registers",
		"176-byte records: with data address, source and latency",
		"192-byte records: with the eventing IP and TSX data",
		"200-byte records: with the TSC",
		"adaptive records",
		"adaptive records, with more reload values in the DS area",
		"adaptive records, with counter snapshots",
	};

	return CHOOSE(formats, field);
}

char *read_lbr_entries(uint64_t field, uint64_t whole)
{
	const uint64_t lbr_group = 1 << 3;

	return whole & lbr_group ? g_strdup_printf("%" PRIu64 " in each record", field + 1) : NULL;
}

char *read_lbr_cycles(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	if (!field)
		return g_strdup("the time is unknown");
	return g_strdup_printf("%" PRIu64 " core cycles%s since the entry before", field,
			       field == UINT16_MAX ? " or more" : "");
}

char *read_branch_type(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	static const char *const types[] = { "conditional branch", "indirect jump", "relative jump",
					     "indirect call",	   "relative call", "return" };

	return field >= 8 ? g_strdup("another kind of branch") : CHOOSE(types, field);
}

char *read_frontend_event(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	static const char *const events[] = {
		[0x06] = "a gap in the delivery of instructions",
		[0x11] = "a miss in the decoded instruction cache",
		[0x12] = "a miss in the L1 instruction cache",
		[0x13] = "an instruction miss in L2",
		[0x14] = "an ITLB miss",
		[0x15] = "an instruction miss in the STLB",
	};

	return CHOOSE(events, field);
}

char *read_delivery_mode(uint64_t field, uint64_t whole G_GNUC_UNUSED)
{
	static const char *const modes[] = {
		"as an ordinary interrupt", [2] = "as an SMI", [4] = "as an NMI"
	};

	return CHOOSE(modes, field);
}
