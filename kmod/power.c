// SPDX-License-Identifier: GPL-2.0
#include <linux/reboot.h>
#include <linux/suspend.h>

#include "claim.h"
#include "power.h"
#include "session.h"

bool pms_suspending;

static int sleep_changed(struct notifier_block *block, unsigned long event, void *unused)
{
	bool suspending = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			  event == PM_RESTORE_PREPARE;

	mutex_lock(&pms_lock);
	if (pms_holder && pms_session_started(pms_holder) && suspending != pms_suspending) {
		if (suspending)
			pms_release_cpus(pms_holder);
		else if (pms_claim_cpus(pms_holder))
			pms_session_end(pms_holder, PMUSCOPE_END_FAILED);
	}
	pms_suspending = suspending;
	mutex_unlock(&pms_lock);
	return NOTIFY_OK;
}

static int rebooting(struct notifier_block *block, unsigned long event, void *unused)
{
	mutex_lock(&pms_lock);
	if (pms_holder)
		pms_session_end(pms_holder, PMUSCOPE_END_SHUTDOWN);
	mutex_unlock(&pms_lock);
	return NOTIFY_OK;
}

static struct notifier_block sleep_notifier = { .notifier_call = sleep_changed };
static struct notifier_block reboot_notifier = { .notifier_call = rebooting };

int __init pms_power_init(void)
{
	int err = register_pm_notifier(&sleep_notifier);

	if (err)
		return err;
	err = register_reboot_notifier(&reboot_notifier);
	if (err)
		unregister_pm_notifier(&sleep_notifier);
	return err;
}

void pms_power_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
}
