// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <asm/nmi.h>

#include "reserve.h"

static u32 reserved_selects;

/* perf takes every select or none, so the eight classic ones keep it out on any CPU that uses them. */
static bool reserve_selects(void)
{
	for (; reserved_selects < PMS_LEGACY_GP_COUNTERS; reserved_selects++)
		if (!reserve_evntsel_nmi(PMS_MSR_SELECT + reserved_selects))
			return false;
	return true;
}

void pms_reserve_release(void)
{
	while (reserved_selects)
		release_evntsel_nmi(PMS_MSR_SELECT + --reserved_selects);
}

/*
 * From version 6, perf reserves addresses that the bitmap does not cover. Which it does depends on
 * the kernel, so ask for an event that does not exist: perf reserves first, and refuses after.
 * EBUSY proves that it is locked out, and ENOENT that it has no driver.
 */
static bool perf_is_excluded(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = U16_MAX,
		.disabled = true,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event) == -EBUSY || PTR_ERR(event) == -ENOENT;
	perf_event_release_kernel(event);
	return false;
}

int pms_reserve(struct pms_session *session, struct netlink_ext_ack *extack)
{
	if (reserve_selects()) {
		session->perf_excluded = perf_is_excluded();
		if (session->perf_excluded || !pms_debug_store_perf_has_events())
			return 0;
	}
	return pms_refuse(extack, EBUSY, "perf or the NMI watchdog holds the PMU");
}
