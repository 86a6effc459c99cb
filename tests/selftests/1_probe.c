// SPDX-License-Identifier: GPL-2.0
/* The module's account of each CPU against the CPU's own. Nothing is programmed. */
#include <cpuid.h>
#include <errno.h>

#include "support/session.h"

struct leaf {
	unsigned int eax, ebx, ecx, edx;
};

static struct leaf read_leaf(unsigned int number)
{
	struct leaf leaf = { 0 };

	__get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
	return leaf;
}

static void test_absence(bool intel)
{
	struct request request = { .sets[0].counters[0].select = EVENT_INSTRUCTIONS | SELECT_USER };

	check(cap(NO_PMU) != PMUSCOPE_LACK_NONE, "no PMU is reported");
	check_equal(cap(NO_PMU) == PMUSCOPE_LACK_VENDOR, !intel,
		    "the vendor is blamed only if it is to blame");
	check_equal(attempt(&request), -ENODEV, "a session is refused");
}

static void test_presence(struct leaf perfmon)
{
	bool arch_lbr = read_leaf(7).edx >> 19 & 1, debug_store = read_leaf(1).edx >> 21 & 1;
	unsigned int counters = perfmon.eax >> 8 & 0xff;

	check_equal(cap(NO_PMU), PMUSCOPE_LACK_NONE, "the PMU is usable");
	check_equal(cap(VERSION), perfmon.eax & 0xff, "its version");
	check_equal(cap(GP_WIDTH), perfmon.eax >> 16 & 0xff, "its counters' width");
	/* One may be unsafe; a hybrid's P-cores have two more than they say. */
	check_range(__builtin_popcount(cap(COUNTERS)), counters - 1, counters + 2, "its counters");
	check_equal(has(ARCH_LBR), arch_lbr, "the kind of LBR");
	check(debug_store || cap(NO_PEBS), "no PEBS without a debug store");
	check(cap(PEBS_FORMAT) <= 6 || cap(NO_PEBS), "no PEBS in an unknown format");
	check_equal(cap(PEBS_COUNTERS) & ~cap(COUNTERS), 0, "PEBS counters exist");
	note("model %#x, version %d, counters %#llx, PEBS format %d (lack %d), LBR depth %d (lack %d), features %#x",
	     (int)cap(MODEL), (int)cap(VERSION), (long long)cap(COUNTERS), (int)cap(PEBS_FORMAT),
	     (int)cap(NO_PEBS), (int)cap(LBR_DEPTH), (int)cap(NO_LBR), (int)cap(FEATURES));
}

int main(void)
{
	bool intel = read_leaf(0).ebx == signature_INTEL_ebx;

	pin(next_cpu(-1));
	do {
		struct leaf perfmon = read_leaf(0xa);

		if (intel && (perfmon.eax & 0xff) >= 2)
			test_presence(perfmon);
		else
			test_absence(intel);
	} while (next_core_type());
	finish();
}
