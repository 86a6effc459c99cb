/* SPDX-License-Identifier: GPL-2.0 */
/* Where the hardware puts its next records, and how those it wrote reach the ring. */
#ifndef PMS_PEBS_H
#define PMS_PEBS_H

#include "cpu.h"

/* All with the counters stopped. */
void pms_pebs_start(struct pms_cpu *cpu);
void pms_pebs_stop(struct pms_cpu *cpu);
/* At the threshold's PMI, before the LBRs thaw. */
void pms_pebs_drain(struct pms_cpu *cpu);

#endif
