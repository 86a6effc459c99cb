// SPDX-License-Identifier: GPL-2.0
/* Expected codes are from Intel's event files. */
#include <errno.h>
#include <pmuscope/event.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "capture/cause.h"
#include "cores.h"
#include "models/model.h"

static struct pmuscope_event parse(enum test_core which, const char *text)
{
	const struct pmuscope_core core = test_core(which);
	struct pmuscope_error error;
	struct pmuscope_event event;

	if (pmuscope_event_parse(&event, &core, text, &error))
		fail_msg("%s: %s", text, error.message);
	return event;
}

static void names_give_each_cores_code(void **state)
{
	static const struct {
		enum test_core core;
		const char *text;
		uint64_t config, extra;
	} cases[] = {
		{ ICE_LAKE, "mem_load_retired.l3_miss", 0x20d1, 0 },
		{ ICE_LAKE, "MEM_LOAD_RETIRED:L1_MISS", 0x08d1, 0 },
		{ ICE_LAKE, "r20d1", 0x20d1, 0 },
		{ ICE_LAKE, "r0x5308d1", 0x08d1, 0 },
		{ ICE_LAKE, "cycle_activity.stalls_l3_miss", 0x060006a3, 0 },
		{ ICE_LAKE, "cpu/event=0xa3,umask=4,cmask=4/", 0x040004a3, 0 },
		{ ICE_LAKE, "cpu/event=0x0e,umask=1,cmask=1,inv,edge=1/", 0x0184010e, 0 },
		{ ICE_LAKE, "uops_issued.any:c=1:i=1", 0x0180010e, 0 },
		{ ICE_LAKE, "uops_issued.any/cmask=2/", 0x0200010e, 0 },
		{ ICE_LAKE, "ref-cycles", 0x0300, 0 },
		{ ICE_LAKE, "inst_retired.prec_dist", 0x0100, 0 },
		{ ICE_LAKE, "cpu_clk_unhalted.thread", 0x003c, 0 },
		{ ICE_LAKE, "frontend_retired.dsb_miss", 0x01c6, 0x11 },
		{ ICE_LAKE, "ocr.demand_data_rd.l3_hit.snoop_hitm", 0x01b7, 0x10003c0001 },
		{ ICE_LAKE, "mem_trans_retired.load_latency_gt_32", 0x01cd, 32 },
		{ ICE_LAKE, "cpu/mem-loads,ldlat=30/P", 0x01cd, 30 },
		{ ICE_LAKE, "mem-loads", 0x01cd, 3 },
		{ CORE2, "taken-branches", 0x0cc4, 0 },
		{ CORE2, "rs_uops_dispatched", 0x00a0, 0 },
		{ SKYLAKE, "inst_retired.any", 0x00c0, 0 },
		{ SKYLAKE, "dtlb_load_misses.walk_completed", 0x0e08, 0 },
		{ SAPPHIRE_RAPIDS, "dtlb_load_misses.walk_completed", 0x0e12, 0 },
		{ SAPPHIRE_RAPIDS, "mem_trans_retired.store_sample", 0x02cd, 0 },
		{ ALDER_LAKE_P, "cpu_core/taken-branches/", 0x20c4, 0 },
		{ ALDER_LAKE_P, "uops_issued.any", 0x01ae, 0 },
		{ ALDER_LAKE_E, "br_inst_retired.near_taken", 0xc0c4, 0 },
		{ ALDER_LAKE_E, "mem_uops_retired.load_latency_gt_4", 0x05d0, 4 },
		{ METEOR_LAKE_P, "frontend_retired.l1i_miss", 0x03c6, 0x12 },
		{ FUTURE, "cache-misses", 0x412e, 0 },
		/* libpfm4 4.13 gets these wrong. */
		{ SAPPHIRE_RAPIDS, "topdown.backend_bound_slots", 0x02a4, 0 },
		{ SAPPHIRE_RAPIDS, "topdown.bad_spec_slots", 0x04a4, 0 },
		{ SAPPHIRE_RAPIDS, "spr::TOPDOWN:BAD_SPEC_SLOTS", 0x04a4, 0 },
		{ SAPPHIRE_RAPIDS, "uops_retired.ms", 0x04c2, 0x8 },
		{ SAPPHIRE_RAPIDS, "int_misc.unknown_branch_cycles", 0x40ad, 0x7 },
		{ SAPPHIRE_RAPIDS, "arith.idiv_active", 0x010008b0, 0 },
		{ ICE_LAKE, "mem_load_misc_retired.uc", 0x04d4, 0 },
		{ SKYLAKE, "uops_retired.stall_cycles", 0x018002c2, 0 },
		{ SAPPHIRE_RAPIDS, "ocr.demand_rfo.any_response", 0x012a, 0x3f3ffc0002 },
		{ ALDER_LAKE_P, "ocr.demand_rfo.any_response", 0x012a, 0x10002 },
		{ ALDER_LAKE_P, "OFFCORE_RESPONSE_0:DEMAND_DATA_RD_DRAM", 0x012a, 0x184000001 },
		/* libpfm4's own spellings, with the codes that it gives them. */
		{ SKYLAKE, "OFFCORE_RESPONSE_1:DMND_RFO:L3_HIT", 0x01bb, 0x3f801c0002 },
		{ SKYLAKE, "OFFCORE_RESPONSE_0:DMND_DATA_RD", 0x01b7, 0x10001 },
		{ SKYLAKE, "FRONTEND_RETIRED:IDQ_4_BUBBLES:fe_thres=8", 0x01c6, 0x400806 },
		{ SKYLAKE, "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=50", 0x01cd, 50 },

		{ SKYLAKE, "MEM_LOAD_RETIRED:0x8", 0x08d1, 0 },
		{ SKYLAKE, "CPU_CLK_UNHALTED:RING0_TRANS", 0x0104003c, 0 },
		{ BROADWELL, "L2_LINES_IN:I", 0x01f1, 0 },
		{ CORE2, "L2_LD:BOTH_CORES:M_STATE", 0xf829, 0 },
		{ CORE2, "L2_LD:EXCL_PREFETCH", 0x4f29, 0 },
		/* A term replaces the name's field, wherever it stands. */
		{ ICE_LAKE, "cpu/cmask=2,cycle_activity.stalls_total/", 0x020004a3, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct pmuscope_event event = parse(cases[i].core, cases[i].text);

		if (event.config != cases[i].config || event.extra != cases[i].extra)
			fail_msg("%s gives %#lx, %#lx", cases[i].text, event.config, event.extra);
	}
}

static void modifiers_and_terms(void **state)
{
	struct pmuscope_event event = parse(ICE_LAKE, "instructions");

	assert_true(event.user && event.kernel && !event.precise && !event.has_period);
	event = parse(ICE_LAKE, "instructions:upp");
	assert_true(event.user && !event.kernel && event.precise == 2);
	event = parse(ICE_LAKE, "MEM_LOAD_RETIRED:L1_MISS:k:p");
	assert_true(!event.user && event.kernel && event.precise == 1);
	event = parse(ICE_LAKE, "UOPS_ISSUED:ANY:u=1:k=0");
	assert_true(event.user && !event.kernel);
	event = parse(ICE_LAKE, "cpu/r20d1,period=997,name=misses/u");
	assert_true(event.user && !event.kernel && event.has_period);
	assert_int_equal(event.period, 997);
	assert_string_equal(event.name, "misses");
	assert_int_equal(pmuscope_event_length("cpu/event=1,umask=2/u,cycles"), 21);
}

static void mistakes_are_named(void **state)
{
	static const struct {
		const char *text;
		int code;
		const char *message;
	} cases[] = {
		{ "instrutcions", ENOENT, "did you mean 'instructions'?" },
		{ "mem_load_retired.l3_mis:u", ENOENT, "did you mean 'mem_load_retired.l3_miss'?" },
		{ "qqqqqqqqqqqq", ENOENT, "pmuscope list" },
		{ "mem_load_retired", EINVAL, "needs a unit mask" },
		{ "cpu/event=0x100/", EINVAL, "from 0 to 255" },
		{ "cpu/event=0xc0", EINVAL, "closing slash" },
		{ "cpu/umask=1/", EINVAL, "names no event" },
		{ "cpu/event=1,colour=2/", EINVAL, "unknown term 'colour=2'" },
		{ "cycles/period=-1/", EINVAL, "period takes a number" },
		{ "cycles//z", EINVAL, "unknown modifiers" },
		{ "cycles:z", EINVAL, "unknown modifiers" },
		{ "cpu_atom/cycles/", ENODEV, "type of core" },
		{ "skl::inst_retired", ENODEV, "type of core" },
		{ "cycles/instructions/", EINVAL, "names two events" },
		{ "cycle_activity:stalls_total:stalls_l3_miss", EINVAL, "do not go together" },
		{ "mem_inst_retired:all_loads:lock_loads", EINVAL, "do not go together" },
		{ "topdown.br_mispredict_slots", ENOENT, "no event" },
		{ "", EINVAL, "empty" },
	};
	const struct pmuscope_core core = test_core(ICE_LAKE);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pmuscope_error error = {};
		struct pmuscope_event event;

		if (pmuscope_event_parse(&event, &core, cases[i].text, &error) != -cases[i].code ||
		    !strstr(error.message, cases[i].message))
			fail_msg("%s: %s", cases[i].text, error.message);
	}
}

/* Alder Lake borrows the table of a server, whose bits for suppliers mean other things there. */
static void another_cpus_code_is_refused(void **state)
{
	const struct pmuscope_core core = test_core(ALDER_LAKE_P);
	struct pmuscope_event event;

	assert_int_equal(parse(SAPPHIRE_RAPIDS, "ocr.demand_rfo.snc_dram").extra, 0x708000002);
	assert_int_equal(pmuscope_event_parse(&event, &core, "ocr.demand_rfo.snc_dram", NULL),
			 -ENOENT);
}

static bool is_built_in(const char *name)
{
	for (enum uarch_id id = 0; id < UARCH_COUNT; id++)
		if (builtin_event(id, name))
			return true;
	return false;
}

static void assert_built_in(const struct cause_event *event)
{
	for (const char *const *name = event->names; *name; name++)
		assert_true(is_built_in(*name));
}

static void the_products_own_events_are_built_in(void **state)
{
	for (enum cause cause = 0; cause < NR_CAUSES; cause++) {
		assert_built_in(&cause_table[cause].event);
		assert_built_in(&cause_table[cause].stores);
		assert_built_in(&cause_table[cause].stalls);
	}
	for_each_clue(clue)
		assert_built_in(&clue_events[clue]);
	for (const struct model *const *model = models; *model; model++)
		for (const struct model_event *const *list = (*model)->events; *list; list++)
			for (const struct model_event *event = *list; event->name; event++)
				assert_true(event->use != COUNTED ||
					    model_builtin_event(*model, event));
}

static void count_name(const struct pmuscope_event_info *info, void *context)
{
	*(int *)context += !strcmp(info->name, "br_inst_retired.all_branches") ||
			   !strcmp(info->name, "mem_load_retired.l2_hit");
}

static void listing_has_each_name_once(void **state)
{
	const struct pmuscope_core core = test_core(SKYLAKE);
	int count = 0;

	pmuscope_event_list(&core, count_name, &count);
	assert_int_equal(count, 2);
}

static void cpu_lists(void **state)
{
	static const char *const wrong[] = { "", "1,", "3-1", "1-", "-1", "8192", "1 2", "x" };
	struct pmuscope_cpus cpus;
	char text[64];

	assert_int_equal(pmuscope_cpus_parse(&cpus, "8191,3,0,2-5,62-65", NULL), 0);
	pmuscope_cpus_format(&cpus, text, sizeof(text));
	assert_string_equal(text, "0,2-5,62-65,8191");
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(pmuscope_cpus_parse(&cpus, wrong[i], NULL), -EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_give_each_cores_code),
		cmocka_unit_test(modifiers_and_terms),
		cmocka_unit_test(mistakes_are_named),
		cmocka_unit_test(another_cpus_code_is_refused),
		cmocka_unit_test(the_products_own_events_are_built_in),
		cmocka_unit_test(listing_has_each_name_once),
		cmocka_unit_test(cpu_lists),
	};

	/* These names must work without Intel's files. */
	setenv("PMUSCOPE_PERFMON", "/nonexistent", true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
