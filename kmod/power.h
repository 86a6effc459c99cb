/* SPDX-License-Identifier: GPL-2.0 */
/* Suspend resets the PMU behind the boot CPU's back, and kexec must not find PEBS running. */
#ifndef PMS_POWER_H
#define PMS_POWER_H

#include <linux/types.h>

/* Under pms_lock. Tasks still run for a while after a suspend has begun. */
extern bool pms_suspending;

int pms_power_init(void);
void pms_power_exit(void);

#endif
