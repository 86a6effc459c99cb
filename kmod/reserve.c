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
 * the kernel, so ask: EBUSY proves that it is locked out, and ENOENT that it has no driver.
 */
static bool perf_is_excluded(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = true,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, -1, current, NULL, NULL);

	if (IS_ERR(event))
		return PTR_ERR(event) == -EBUSY || PTR_ERR(event) == -ENOENT;
	perf_event_release_kernel(event);
	return false;
}

/* perf sets DS_AREA on every CPU for as long as it has a hardware event, running or not. */
static bool perf_is_active(void)
{
	struct pms_survey survey;
	unsigned int id;

	for_each_online_cpu(id)
		if (!pms_caps_survey(id, &survey) && survey.ds_area_set)
			return true;
	return false;
}

int pms_reserve(struct pms_session *session, struct netlink_ext_ack *extack)
{
	if (reserve_selects()) {
		session->perf_excluded = perf_is_excluded();
		if (session->perf_excluded || !perf_is_active())
			return 0;
	}
	return pms_refuse(extack, EBUSY, "perf or the NMI watchdog holds the PMU");
}
