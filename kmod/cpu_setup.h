/* SPDX-License-Identifier: GPL-2.0 */
/* Making a session's part for one CPU, and fitting the sets to it. */
#ifndef PMS_CPU_SETUP_H
#define PMS_CPU_SETUP_H

#include "cpu.h"

struct pms_cpu *pms_cpu_new(struct pms_session *session, unsigned int id);
void pms_cpu_free(struct pms_cpu *cpu);

/* Checks and compiles the sets that apply. */
int pms_cpu_compile(struct pms_cpu *cpu, const struct pms_caps *caps,
		    struct netlink_ext_ack *extack);

u64 pms_cpu_counters(const struct pms_cpu *cpu);
bool pms_cpu_uses_pebs(const struct pms_cpu *cpu);

#endif
