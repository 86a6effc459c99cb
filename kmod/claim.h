/* SPDX-License-Identifier: GPL-2.0 */
/* Taking one CPU's PMU and giving it back, as the CPU comes and goes. */
#ifndef PMS_CLAIM_H
#define PMS_CLAIM_H

#include "cpu.h"

/* Each online CPU of @session is claimed now, and each other as it comes online. */
int pms_claim_cpus(struct pms_session *session);
void pms_release_cpus(struct pms_session *session);

/* On the CPU itself, with interrupts off. */
void pms_release_this_cpu(struct pms_cpu *cpu);

#endif
