/* SPDX-License-Identifier: GPL-2.0 */
/* The performance-monitoring interrupt, which arrives as an NMI. */
#ifndef PMS_PMI_H
#define PMS_PMI_H

#include "cpu.h"

int pms_pmi_register(bool timed);
void pms_pmi_unregister(void);

/* Clears whatever overflow and freeze is ours, unserved. */
void pms_pmi_discard_status(const struct pms_cpu *cpu);

static __always_inline void pms_pmi_unmask(void)
{
	pms_lvtpc_write(APIC_DM_NMI);
}

#endif
